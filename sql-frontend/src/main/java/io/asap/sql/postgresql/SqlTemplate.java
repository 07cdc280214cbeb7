package io.asap.sql.postgresql;

import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.apache.calcite.sql.SqlWriter;

/**
 * An operator that is only ever written: a piece of SQL in which {@code #0} is the first operand.
 */
final class SqlTemplate extends SqlSpecialOperator {
  private static final Pattern OPERAND = Pattern.compile("#(\\d)");

  SqlTemplate(String text) {
    super(text, SqlKind.OTHER_FUNCTION, 200, true, null, null, null);
  }

  @Override
  public void unparse(SqlWriter writer, SqlCall call, int leftPrecedence, int rightPrecedence) {
    String text = "(" + getName() + ")";
    int from = 0;
    writer.literal("");
    for (MatchResult operand : OPERAND.matcher(text).results().toList()) {
      writer.print(text.substring(from, operand.start()));
      writer.setNeedWhitespace(false);
      call.operand(Integer.parseInt(operand.group(1)))
          .unparse(writer, getLeftPrec(), getRightPrec());
      from = operand.end();
    }
    writer.setNeedWhitespace(false);
    writer.print(text.substring(from));
    writer.setNeedWhitespace(true);
  }
}
