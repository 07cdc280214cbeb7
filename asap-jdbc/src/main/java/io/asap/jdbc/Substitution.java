package io.asap.jdbc;

import io.asap.runtime.batch.Steps;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.execution.QueryLimits;
import io.asap.runtime.expression.ExpressionCompiler;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.DataContext;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.TimestampString;
import org.jspecify.annotations.Nullable;

/** Replaces what an execution knows by literals, in a statement and its subqueries. */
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
  static RelNode ofTimes(RelNode rel, DataContext data) {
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

  /** Fills in every parameter of a type that has literals. */
  static RelNode ofParameters(RelNode rel, DataContext data) {
    RexBuilder rex = rel.getCluster().getRexBuilder();
    ExecutionContext context = new ExecutionContext(data, Steps.at(0), QueryLimits.NONE);
    return rel.accept(
        new Substitution(
            node ->
                node instanceof RexDynamicParam
                    ? literal(
                        new ExpressionCompiler(rex).compile(node).evaluate(new Object[0], context),
                        node,
                        rex)
                    : node));
  }

  /** A literal of the parameter's own type might round, pad or cut its value. */
  private static RexNode literal(@Nullable Object value, RexNode parameter, RexBuilder rex) {
    RelDataType type = parameter.getType();
    if (value == null) {
      return rex.makeNullLiteral(type);
    } else if (value instanceof String text) {
      return rex.makeLiteral(text, rex.getTypeFactory().createSqlType(SqlTypeName.VARCHAR), false);
    } else if (value instanceof BigDecimal number) {
      return rex.makeExactLiteral(
          number.scale() < 0 ? number.setScale(0, RoundingMode.UNNECESSARY) : number);
    } else if (value instanceof Double || value instanceof Float) {
      return rex.makeApproxLiteral(((Number) value).doubleValue(), type);
    }
    return type.getSqlTypeName() == SqlTypeName.TIMESTAMP
        ? rex.makeTimestampLiteral(TimestampString.fromMillisSinceEpoch((Long) value), 3)
        : SqlTypeUtil.isAtomic(type) && type.getSqlTypeName() != SqlTypeName.ANY
            ? rex.makeLiteral(value, type, false)
            : parameter;
  }

  /** Returns the parameters of an operator and of all below it. */
  static List<RexDynamicParam> parametersOf(RelNode rel) {
    List<RexDynamicParam> found = new ArrayList<>();
    rel.accept(
        new Substitution(
            node -> {
              if (node instanceof RexDynamicParam parameter) {
                found.add(parameter);
              }
              return node;
            }));
    return found;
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
                RexNode replaced = replace.apply(parameter);
                // The operators above have the parameter's type in theirs.
                return rel instanceof Project && !replaced.getType().equals(parameter.getType())
                    ? rel.getCluster()
                        .getRexBuilder()
                        .makeAbstractCast(parameter.getType(), replaced, false)
                    : replaced;
              }
            });
  }
}
