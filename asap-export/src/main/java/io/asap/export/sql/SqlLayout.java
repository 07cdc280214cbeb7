package io.asap.export.sql;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Lays SQL out with a line for each clause, column and condition, and with each subquery indented.
 */
final class SqlLayout {
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<space>\\s*+)(?<token>(?:'[^']*+')++|(?:\"[^\"]*+\")++|(?<subquery>\\()(?=\\s*+SELECT\\b)"
              + "|(?:IS (?:NOT )?DISTINCT FROM|(?:GROUP|ORDER) BY|UNION ALL|(?:INNER|LEFT|RIGHT|FULL|CROSS) JOIN)\\b"
              + "|\\d[\\d.]*+(?:[Ee][-+]?\\d++)?|\\w++|[-+*/<>=|!~%&]++|\\S)");
  private static final Pattern CLAUSE =
      Pattern.compile(
          "SELECT|FROM|WHERE|HAVING|(GROUP|ORDER) BY|UNION( ALL)?|INTERSECT|EXCEPT|OFFSET|FETCH|\\w+ JOIN");
  private static final String OPERATOR = "[-+*/<>=|!~%&]+";
  private static final String SPACED = OPERATOR + "|,|AND|OR|THEN|ELSE|WHEN|SELECT|WHERE";

  private final StringBuilder out = new StringBuilder();
  private final Matcher tokens;

  private SqlLayout(String sql) {
    tokens = TOKEN.matcher(sql);
  }

  static String of(String sql) {
    SqlLayout layout = new SqlLayout(sql);
    layout.query("");
    return layout.out.toString().strip();
  }

  /** Writes a query, up to its closing parenthesis. */
  private void query(String margin) {
    String clause = "";
    String last = "(";
    // Nothing is broken within parentheses or a CASE.
    int depth = 0;
    int betweens = 0;
    while (tokens.find()) {
      String token = tokens.group("token");
      if (token.equals(")") && depth == 0) {
        out.append(')');
        return;
      } else if (depth == 0 && CLAUSE.matcher(token).matches()) {
        clause = token;
        out.append('\n').append(margin);
      } else if (depth == 0 && token.equals("AND") && betweens > 0) {
        betweens--;
        out.append(' ');
      } else if (depth == 0 && (clause.equals("SELECT") ? last.equals(",") : token.equals("AND"))) {
        out.append('\n').append(margin).append("  ");
      } else if (!last.equals("(")
          && !token.matches("[),:]")
          && (!tokens.group("space").isEmpty()
              || last.matches(SPACED)
              || token.matches(OPERATOR))) {
        out.append(' ');
      }
      out.append(token);
      last = token;
      if (tokens.group("subquery") != null) {
        query(margin + "  ");
        last = ")";
      } else if (token.matches("\\(|CASE")) {
        depth++;
      } else if (token.matches("\\)|END")) {
        depth--;
      } else if (token.equals("BETWEEN") && depth == 0) {
        betweens++;
      }
    }
  }
}
