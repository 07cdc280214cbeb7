package io.asap.load;

import com.google.common.io.MoreFiles;
import io.asap.input.TextFiles;
import io.asap.sql.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Imports SQL statements that semicolons separate. A query is named by a comment {@code -- name: x}
 * before it, or else after its file. Unless a dialect is set, the file is in PostgreSQL's if any
 * statement has a form that only it has.
 */
final class SqlFileImporter implements Importer {
  private static final String COMMENT = "--[^\\n]*+|/\\*.*?\\*/";
  private static final Pattern COMMENTS =
      Pattern.compile("(?:\\s++|" + COMMENT + ")*+", Pattern.DOTALL);
  private static final Pattern TOKEN =
      Pattern.compile(COMMENT + "|'[^']*+'|\"[^\"]*+\"|;|\\z", Pattern.DOTALL);
  private static final Pattern QUERY =
      Pattern.compile("(?i)[(\\s]*(SELECT|WITH|VALUES)\\b(?!\\s*:)");
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?i)(ALTER|ANALYZE|BEGIN|CALL|COMMENT|COMMIT|COPY|CREATE|DELETE|DROP|EXPLAIN|GRANT|INSERT"
              + "|MERGE|ROLLBACK|SET|SHOW|TRUNCATE|UPDATE|USE)\\b");
  private static final Pattern NAME = Pattern.compile("(?i)--\\h*name:\\h*(\\S+)");

  @Override
  public boolean recognizes(SourceFile file) {
    return MoreFiles.getFileExtension(file.path()).equalsIgnoreCase("sql")
        || QUERY.matcher(file.text().substring(afterComments(file.text()))).lookingAt();
  }

  @Override
  public void read(SourceFile file, Settings defaults, Declarations declarations) {
    List<String> statements = split(file.text());
    // One statement that cannot be read must not hide the dialect of the others.
    Settings own =
        Settings.NONE.in(
            defaults.dialect() == null
                ? statements.stream()
                    .map(Dialect::detect)
                    .flatMap(Optional::stream)
                    .findFirst()
                    .orElse(null)
                : null);
    int line = 1;
    for (String statement : statements) {
      int body = afterComments(statement);
      if (body < statement.length()) {
        String text = statement.substring(body).strip();
        Matcher name = NAME.matcher(statement).region(0, body);
        declarations.add(
            new DeclaredQuery(
                name.find() ? name.group(1) : MoreFiles.getNameWithoutExtension(file.path()),
                file.path() + ":" + (line + TextFiles.lineAt(statement, body) - 1),
                COMMAND.matcher(text).lookingAt()
                    ? DeclaredQuery.Language.OTHER
                    : DeclaredQuery.Language.SQL,
                text,
                true,
                own,
                defaults,
                Provenance.NONE));
      }
      line += TextFiles.lineAt(statement, statement.length()) - 1;
    }
  }

  private static List<String> split(String text) {
    List<String> statements = new ArrayList<>();
    int start = 0;
    for (Matcher token = TOKEN.matcher(text); token.find(); ) {
      if (token.group().equals(";") || token.group().isEmpty()) {
        statements.add(text.substring(start, token.start()));
        start = token.end();
      }
    }
    return statements;
  }

  private static int afterComments(String text) {
    Matcher comments = COMMENTS.matcher(text);
    return comments.lookingAt() ? comments.end() : 0;
  }
}
