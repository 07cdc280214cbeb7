package io.asap.sql;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.asap.sql.macro.SourcePositions;
import io.asap.sql.postgresql.PostgresParser;
import io.asap.workload.InputException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.lookup.LikePattern;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Turns Calcite's complaints into one line with a place, a cause and a cure. */
public final class SqlErrors {
  private static final Pattern TOKEN = Pattern.compile("\\w+|'[^']*'|\"[^\"]*\"|\\S");
  private static final Pattern NOT_FOUND =
      Pattern.compile("(Column|Object|Table) '([^']*)' not found(?!.*did you mean).*");

  private static final Pattern OF_SYNTAX =
      Pattern.compile(
          "correct the syntax|ends too early|reserved word|No match found for function");

  /**
   * Passes over comments and quoted text, and finds what a word processor or a web page puts in.
   */
  private static final Pattern TYPOGRAPHIC =
      Pattern.compile(
          "(?s)--[^\\n]*+|/\\*.*?\\*/|'[^']*+'|\"[^\"]*+\"|([\\u00A0\\u202F\\u2212\\u2013\\u2014\\u2018-\\u201E])");

  private SqlErrors() {}

  /** Explains why a text does not parse. */
  public static InputException syntax(SqlParseException e, String sql, SqlParser.Config config) {
    if (Throwables.getRootCause(e) instanceof StackOverflowError) {
      return ExpressionLimits.tooDeep();
    } else if (sql.isBlank()) {
      return new InputException("line 1, column 1: the query is empty; write a SELECT", e);
    }
    if (e.getCause() instanceof InputException fault) {
      return fault;
    }
    for (Matcher found = TYPOGRAPHIC.matcher(sql); found.find(); ) {
      if (found.group(1) != null) {
        int character = sql.charAt(found.start());
        return SourcePositions.at(
            position(sql, found.start()),
            "the character U+%04X (%s) is no SQL; type a plain space, quote or minus in its place"
                .formatted(character, Ascii.toLowerCase(Character.getName(character))));
      }
    }
    int offset = offset(e, sql);
    List<MatchResult> tokens = TOKEN.matcher(sql).results().toList();
    int at = (int) tokens.stream().filter(token -> token.end() <= offset).count();
    for (int i = Math.max(0, at - 3); i <= at + 1 && i + 1 < tokens.size(); i++) {
      int end = tokens.get(i + 1).end();
      if (tokens.get(i).group().equalsIgnoreCase("INTERVAL")
          && tokens.get(i + 1).group().matches("\\d+|'.*")
          && helps(sql, end, end, " HOUR", offset, config)) {
        return SourcePositions.at(
            position(sql, tokens.get(i).start()),
            "the interval lacks a unit after its number; correct the syntax as in INTERVAL '1' HOUR");
      }
    }
    // The parser looks ahead, so it may stop one token to either side of a reserved word.
    for (int i : new int[] {at, at + 1, at - 1}) {
      if (i > 0 && i < tokens.size() && quotingHelps(sql, tokens.get(i), offset, config)) {
        String word = tokens.get(i).group();
        return SourcePositions.at(
            position(sql, tokens.get(i).start()),
            "unexpected reserved word %s; if it is a name, quote it: \"%s\"".formatted(word, word));
      }
    }
    String cause = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
    if (cause.contains("<EOF>")) {
      cause = "the query ends too early; complete it, and close every quote and parenthesis";
    } else {
      cause = cause.replaceAll(" at line \\d+, column \\d+|\\.$", "") + "; correct the syntax here";
    }
    return new InputException(SourcePositions.place(position(sql, offset)) + ": " + cause, e);
  }

  /** Returns a fault, or one that names the setting if the text has another dialect's syntax. */
  public static RuntimeException orDialect(RuntimeException fault, String sql, Dialect dialect) {
    if (dialect != Dialect.WORKLOAD
        || !(fault instanceof InputException)
        || !OF_SYNTAX.matcher(String.valueOf(fault.getMessage())).find()) {
      return fault;
    }
    return PostgresParser.ownSyntax(sql)
        .<RuntimeException>map(
            own ->
                SourcePositions.at(
                    own.getKey(),
                    "this use of %s is PostgreSQL's; set 'dialect: postgresql' for the query, or dialect=postgresql in the URL"
                        .formatted(own.getValue())))
        .orElse(fault);
  }

  /** Explains why a query is not valid over a schema. Any other failure is returned as it is. */
  public static RuntimeException explain(
      RuntimeException e, SchemaPlus schema, RelDataTypeFactory types) {
    for (Throwable cause : Throwables.getCausalChain(e)) {
      if (cause instanceof InputException fault) {
        return fault;
      }
      if (Throwables.getRootCause(cause) instanceof StackOverflowError) {
        return ExpressionLimits.tooDeep();
      }
      if (cause instanceof CalciteContextException placed) {
        return invalid(placed, schema, types);
      }
      if (cause instanceof CalciteException) {
        return new InputException(String.valueOf(cause.getMessage()), e);
      }
    }
    return e;
  }

  private static InputException invalid(
      CalciteContextException e, SchemaPlus schema, RelDataTypeFactory types) {
    String cause = String.valueOf(requireNonNull(e.getCause()).getMessage());
    String line = String.join(" ", cause.lines().toList());
    return new InputException(
        SourcePositions.place(new SqlParserPos(e.getPosLine(), e.getPosColumn()))
            + ": "
            + line
            + cure(line, schema, types),
        e);
  }

  static SqlParserPos position(String sql, int offset) {
    String before = sql.substring(0, offset);
    int line = 1 + (int) before.chars().filter(c -> c == '\n').count();
    return new SqlParserPos(line, offset - before.lastIndexOf('\n'));
  }

  private static int offset(SqlParseException e, String sql) {
    SqlParserPos pos = e.getPos();
    if (pos == null) {
      return 0;
    }
    int lineStart = 0;
    for (int line = 1; line < pos.getLineNum(); line++) {
      lineStart = sql.indexOf('\n', lineStart) + 1;
    }
    return Math.min(sql.length(), lineStart + Math.max(0, pos.getColumnNum() - 1));
  }

  private static boolean quotingHelps(
      String sql, MatchResult token, int errorOffset, SqlParser.Config config) {
    String word = token.group();
    if (sql.startsWith("(", token.end())
        || !SqlParser.create("", config)
            .getMetadata()
            .isReservedWord(word.toUpperCase(Locale.ROOT))) {
      return false;
    }
    return helps(sql, token.start(), token.end(), '"' + word + '"', errorOffset, config);
  }

  /** Returns whether the parser gets further once a part of the text is replaced. */
  private static boolean helps(
      String sql, int from, int to, String replacement, int errorOffset, SqlParser.Config config) {
    String mended = sql.substring(0, from) + replacement + sql.substring(to);
    try {
      SqlParser.create(mended, config).parseStmt();
      return true;
    } catch (SqlParseException e) {
      return offset(e, mended) >= Math.max(errorOffset + 1, to) + mended.length() - sql.length();
    }
  }

  private static String cure(String cause, SchemaPlus schema, RelDataTypeFactory types) {
    Matcher missing = NOT_FOUND.matcher(cause);
    if (missing.matches()) {
      Set<String> names = new TreeSet<>(schema.tables().getNames(LikePattern.any()));
      if (missing.group(1).equals("Column")) {
        names =
            names.stream()
                .map(name -> requireNonNull(schema.tables().get(name)).getRowType(types))
                .flatMap(row -> row.getFieldNames().stream())
                .collect(toImmutableSet());
      }
      String word = missing.group(2);
      return Spelling.nearest(word, names)
          .filter(name -> Spelling.resembles(word, name) && !name.equalsIgnoreCase(word))
          .map(name -> "; did you mean '" + name + "'?")
          .orElse("; check the name, and put a text in single quotes");
    }
    if (cause.endsWith("is not being grouped")) {
      return "; add it to GROUP BY or aggregate it";
    }
    if (cause.endsWith("is ambiguous")) {
      return "; put its table's name before it";
    }
    return cause.startsWith("No match found for function")
        ? "; check its name and the types of its arguments"
        : "";
  }
}
