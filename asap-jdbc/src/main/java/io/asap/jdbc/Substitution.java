package io.asap.jdbc;

import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.DataContext;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.TimestampString;

/** Replaces times that an execution knows by literals, in a statement and its subqueries. */
final class Substitution extends RelHomogeneousShuttle {
  private static final Set<SqlOperator> CLOCKS =
      Set.of(
          SqlStdOperatorTable.CURRENT_TIMESTAMP,
          SqlStdOperatorTable.LOCALTIMESTAMP,
          SqlStdOperatorTable.CURRENT_DATE,
          SqlStdOperatorTable.CURRENT_TIME,
          SqlStdOperatorTable.LOCALTIME);

  private final UnaryOperator<RexNode> replace;

  private Substitution(UnaryOperator<RexNode> replace) {
    this.replace = replace;
  }

  /**
   * Fills in the parameters that are timestamps, so that they can bound a time range. One that a
   * literal of its type could cut stays a parameter.
   */
  static RelNode ofParameters(RelNode rel, DataContext data) {
    RexBuilder rex = rel.getCluster().getRexBuilder();
    return rel.accept(
        new Substitution(
            node ->
                node instanceof RexDynamicParam parameter
                        && parameter.getType().getSqlTypeName() == SqlTypeName.TIMESTAMP
                        && data.get(parameter.getName()) instanceof Long millis
                        && (millis % 1000 == 0 || parameter.getType().getPrecision() >= 3)
                    ? rex.makeLiteral(millis, parameter.getType(), true)
                    : node));
  }

  /** Fills in a fixed clock, in place of which a database would read its own. */
  static RelNode ofClock(RelNode rel, long localMillis) {
    RexBuilder rex = rel.getCluster().getRexBuilder();
    RexNode now = rex.makeTimestampLiteral(TimestampString.fromMillisSinceEpoch(localMillis), 3);
    return rel.accept(
        new Substitution(
            node ->
                node instanceof RexCall call && CLOCKS.contains(call.getOperator())
                    ? rex.makeAbstractCast(call.getType(), now, false)
                    : node));
  }

  @Override
  public RelNode visit(RelNode rel) {
    return super.visit(rel)
        .accept(
            new RexShuttle() {
              @Override
              public RexNode visitSubQuery(RexSubQuery subquery) {
                return super.visitSubQuery(subquery.clone(subquery.rel.accept(Substitution.this)));
              }

              @Override
              public RexNode visitCall(RexCall call) {
                return replace.apply(super.visitCall(call));
              }

              @Override
              public RexNode visitDynamicParam(RexDynamicParam parameter) {
                return replace.apply(parameter);
              }
            });
  }
}
