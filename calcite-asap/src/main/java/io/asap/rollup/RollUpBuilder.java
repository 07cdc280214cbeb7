package io.asap.rollup;

import com.google.common.collect.Iterables;
import java.util.List;
import org.apache.calcite.plan.Contexts;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.tools.RelBuilder.AggCall;
import org.apache.calcite.util.ImmutableBitSet;

/** A builder that simplifies nothing, with the arithmetic by which states are merged and read. */
final class RollUpBuilder extends RelBuilder {
  static final Config CONFIG = Config.DEFAULT.withSimplify(false);

  RollUpBuilder(RelOptCluster cluster, Config config) {
    super(Contexts.of(config), cluster, null);
  }

  RollUpBuilder(RelOptCluster cluster) {
    this(cluster, CONFIG);
  }

  /** Returns the first so many columns, which in each step of a read are its keys. */
  List<RexNode> keys(int count) {
    return fields(ImmutableBitSet.range(count));
  }

  void aggregateByKeys(int keys, Iterable<AggCall> calls) {
    aggregate(groupKey(keys(keys)), calls);
  }

  void projectAfterKeys(int keys, List<RexNode> columns) {
    project(Iterables.concat(keys(keys), columns));
  }

  /** Returns the sum of a column, as a window over the rows that agree in their keys. */
  OverCall total(int keys, RexNode column) {
    return aggregateCall(SqlStdOperatorTable.SUM, column).over().partitionBy(keys(keys));
  }

  RexNode plus(RexNode left, RexNode right) {
    return call(SqlStdOperatorTable.PLUS, left, right);
  }

  RexNode minus(RexNode left, RexNode right) {
    return call(SqlStdOperatorTable.MINUS, left, right);
  }

  RexNode times(RexNode left, RexNode right) {
    return call(SqlStdOperatorTable.MULTIPLY, left, right);
  }

  /**
   * Returns a quotient with its fraction. It is a {@code SAFE_CAST} to DOUBLE, which a database
   * that has more digits may leave out.
   */
  RexNode quotient(RexNode dividend, RexNode divisor) {
    RexNode exact = call(SqlStdOperatorTable.DIVIDE, asDouble(dividend), divisor);
    return getRexBuilder()
        .makeAbstractCast(
            getTypeFactory().createTypeWithNullability(exact.getType(), true), exact, true);
  }

  RexNode asDouble(RexNode number) {
    return getRexBuilder()
        .ensureType(getTypeFactory().createSqlType(SqlTypeName.DOUBLE), number, true);
  }

  RexNode choose(RexNode condition, RexNode then, RexNode otherwise) {
    return call(SqlStdOperatorTable.CASE, condition, then, otherwise);
  }

  /** Returns a value where a condition holds, and NULL elsewhere. */
  RexNode when(RexNode condition, RexNode value) {
    return choose(condition, value, getRexBuilder().makeNullLiteral(value.getType()));
  }
}
