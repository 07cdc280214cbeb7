package io.asap.sql;

import io.asap.accuracy.Target;
import io.asap.sql.macro.SourcePositions;
import io.asap.workload.InputException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * A statement's text, with its {@code ACCURACY} hint taken out.
 *
 * <p>Hints are not left to Calcite's parser, which refuses the reserved word {@code rank} as a key
 * and drops a misspelled hint silently.
 *
 * @param sql the text with blanks in place of the hint, so that every position stays the same, and
 *     in a workload without a final semicolon
 */
public record HintedSql(String sql, Optional<Target> hint) {
  private static final String ACCURACY = "ACCURACY";

  /** Everything within which a comment's opening means nothing, and comments. */
  private static final Pattern QUOTED_OR_COMMENT =
      Pattern.compile("'[^']*'|\"[^\"]*\"|`[^`]*`|(?:--|//)[^\r\n]*|/\\*(\\+)?(?s:(.*?))\\*/");

  private static final Pattern HINT = Pattern.compile("([^\\s,(]+)\\s*(?:\\(([^)]*)\\))?");

  public static HintedSql of(String text, Dialect dialect) {
    StringBuilder sql = new StringBuilder(text);
    Target target = null;
    for (Matcher comment = QUOTED_OR_COMMENT.matcher(text); comment.find(); ) {
      if (comment.group(1) == null) {
        continue;
      }
      Matcher hint = HINT.matcher(text).region(comment.start(2), comment.end(2));
      while (hint.find()) {
        SqlParserPos pos = SqlErrors.position(text, hint.start());
        String name = hint.group(1).toUpperCase(Locale.ROOT);
        if (name.equals(ACCURACY)) {
          Target next = target(hint.group(2), pos);
          if (target != null && !target.equals(next)) {
            throw SourcePositions.at(pos, "a statement has one target; remove one ACCURACY hint");
          }
          target = next;
          String blanks = comment.group().replaceAll("[^\r\n]", " ");
          sql.replace(comment.start(), comment.end(), blanks);
        } else if (dialect != Dialect.CALCITE || Spelling.resembles(name, ACCURACY)) {
          throw SourcePositions.at(
              pos, "unknown hint '%s'; did you mean ACCURACY?".formatted(hint.group(1)));
        }
      }
    }
    String statement = sql.toString();
    return new HintedSql(
        dialect != Dialect.CALCITE ? statement.replaceFirst(";\\s*$", "") : statement,
        Optional.ofNullable(target));
  }

  private static Target target(@Nullable String options, SqlParserPos pos) {
    if (options == null) {
      throw SourcePositions.at(pos, "the hint has no target; write ACCURACY(relative='0.01')");
    }
    try {
      return Targets.parse(options);
    } catch (InputException e) {
      throw e.at(SourcePositions.place(pos));
    }
  }
}
