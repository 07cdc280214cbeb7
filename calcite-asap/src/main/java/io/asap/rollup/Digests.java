package io.asap.rollup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import io.asap.coverage.Expressions;
import io.asap.normalize.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;

/**
 * Texts that identify expressions over an event table, such as {@code SUM(bytes)}, and the names
 * that are made of them. They do not depend on the order of the table's columns.
 */
public final class Digests {
  private static final String PLAIN = "[a-z][a-z0-9_]{0,39}";
  private static final Pattern AGGREGATE =
      Pattern.compile("(COUNT|SUM|MIN|MAX|VAR_POP|GREATEST)\\(");
  private static final Pattern WORD = Pattern.compile("'[^']*'|(\"[^\"]*\"|\\b[a-z]\\w*)");
  private static final int WORDS_LENGTH = 40;

  private Digests() {}

  static String of(RexNode expression, TableScan scan) {
    List<String> names = scan.getRowType().getFieldNames();
    return new Normalizer(scan.getCluster())
        .canonical(expression)
        .accept(
            new RexShuttle() {
              @Override
              public RexNode visitInputRef(RexInputRef column) {
                String name = names.get(column.getIndex());
                return Expressions.named(
                    column, name.matches(PLAIN) ? name : '"' + name.replace("\"", "\"\"") + '"');
              }
            })
        .toString();
  }

  /** Returns the name of a roll-up's column. Only a column's own name is kept as it is. */
  static String column(String digest) {
    if (digest.matches(PLAIN) && !digest.matches("window_start|(count|sum|min|max)(_.*)?")) {
      return digest;
    }
    return digest.matches("(COUNT|SUM|MIN|MAX)\\((" + PLAIN + ")?\\)")
        ? digest.toLowerCase(Locale.ROOT).replace("()", "").replace(")", "").replace('(', '_')
        : identifier(
            (AGGREGATE.matcher(digest).lookingAt() ? digest.substring(0, digest.indexOf('(')) : "")
                + " "
                + columnsIn(digest),
            digest);
  }

  /** Returns the names of the columns that some digests read. */
  static String columnsIn(String digests) {
    return WORD.matcher(digests)
        .results()
        .flatMap(word -> Stream.ofNullable(word.group(1)))
        .filter(word -> !word.matches("null|true|false"))
        .distinct()
        .collect(joining(" "));
  }

  /**
   * Returns a name of at most 50 letters, digits and underscores, which its identity makes unique.
   */
  public static String identifier(String words, String identity) {
    String plain =
        words.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_").replaceFirst("^[0-9_]+", "");
    String cut = plain.substring(0, Math.min(plain.length(), WORDS_LENGTH)).replaceFirst("_$", "");
    return (cut.isEmpty() ? "x" : cut)
        + "_"
        + Hashing.sha256().hashString(identity, UTF_8).toString().substring(0, 8);
  }
}
