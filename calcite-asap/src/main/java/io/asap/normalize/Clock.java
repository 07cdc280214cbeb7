package io.asap.normalize;

import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;

/** Gives every way to write the evaluation time one form: a bare {@code CURRENT_TIMESTAMP}. */
public final class Clock extends RexShuttle {
  private static final int MILLISECONDS = 3;

  private final RexBuilder rex;

  Clock(RexBuilder rex) {
    this.rex = rex;
  }

  public static boolean isClock(SqlOperator operator) {
    return operator.equals(SqlStdOperatorTable.CURRENT_TIMESTAMP)
        || operator.equals(SqlStdOperatorTable.LOCALTIMESTAMP);
  }

  /** Returns whether a type holds an event time without loss. */
  static boolean holdsMillis(RelDataType type) {
    return type.getSqlTypeName() == SqlTypeName.TIMESTAMP && type.getPrecision() >= MILLISECONDS;
  }

  @Override
  public RexNode visitCall(RexCall call) {
    if (!isClock(call.getOperator())) {
      return super.visitCall(call);
    }
    if (call.getOperands().isEmpty() || holdsMillis(call.getType())) {
      return now(call.getType());
    }
    RelDataType precise = rex.getTypeFactory().createSqlType(SqlTypeName.TIMESTAMP, MILLISECONDS);
    return rex.makeAbstractCast(call.getType(), now(precise), false);
  }

  private RexNode now(RelDataType type) {
    return rex.makeCall(type, SqlStdOperatorTable.CURRENT_TIMESTAMP, List.of());
  }
}
