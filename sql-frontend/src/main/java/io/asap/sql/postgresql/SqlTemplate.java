package io.asap.sql.postgresql;

import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.apache.calcite.sql.SqlWriter;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.util.Optionality;

/**
 * An operator that is only ever written: a piece of SQL in which {@code #0} is the first operand.
 * One with no operands is written as it is.
 */
public class SqlTemplate extends SqlSpecialOperator {
  private static final Pattern OPERAND = Pattern.compile("#(\\d)");

  /** A cast, a call or a literal, which needs no parentheses. */
  private static final Pattern ATOM =
      Pattern.compile("#0(::\\w+)?|\\w+\\([^()]*\\)|'[^']*'::\\w+|(interval|timestamp) '[^']*'");

  public SqlTemplate(String text) {
    super(text, SqlKind.OTHER_FUNCTION, 200, true, null, null, null);
  }

  @Override
  public void unparse(SqlWriter writer, SqlCall call, int leftPrecedence, int rightPrecedence) {
    String text = ATOM.matcher(getName()).matches() ? getName() : "(" + getName() + ")";
    int from = 0;
    writer.literal("");
    for (MatchResult operand :
        OPERAND.matcher(call.operandCount() == 0 ? "" : text).results().toList()) {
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

  /** An aggregate function that is written so. */
  public static final class Aggregator extends SqlAggFunction {
    private final SqlTemplate text;

    /** Creates one that is a name and its operands, or else a whole template. */
    public Aggregator(String text) {
      super(
          text,
          null,
          SqlKind.OTHER_FUNCTION,
          ReturnTypes.ARG0,
          null,
          null,
          SqlFunctionCategory.SYSTEM,
          false,
          false,
          Optionality.FORBIDDEN);
      this.text = new SqlTemplate(text);
    }

    @Override
    public void unparse(SqlWriter writer, SqlCall call, int leftPrecedence, int rightPrecedence) {
      if (getName().contains("#")) {
        text.unparse(writer, call, leftPrecedence, rightPrecedence);
      } else {
        super.unparse(writer, call, leftPrecedence, rightPrecedence);
      }
    }
  }
}
