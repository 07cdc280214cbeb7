package io.asap.normalize;

import io.asap.family.Family;
import io.asap.family.catalog.Families;
import io.asap.function.Statistic;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.List;
import org.apache.calcite.adapter.enumerable.AggAddContext;
import org.apache.calcite.adapter.enumerable.AggContext;
import org.apache.calcite.adapter.enumerable.AggImplementor;
import org.apache.calcite.adapter.enumerable.AggResetContext;
import org.apache.calcite.adapter.enumerable.AggResultContext;
import org.apache.calcite.adapter.enumerable.StrictAggImplementor;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.ImplementableAggFunction;
import org.apache.calcite.sql.type.SqlTypeName;

/** Generates the code of an exact percentile, for Calcite's Enumerable aggregates and windows. */
record PercentileImplementor(Statistic.Quantile quantile) implements ImplementableAggFunction {
  @Override
  public List<FunctionParameter> getParameters() {
    return List.of();
  }

  @Override
  public RelDataType getReturnType(RelDataTypeFactory types) {
    return types.createSqlType(SqlTypeName.ANY);
  }

  @Override
  public AggImplementor getImplementor(boolean windowContext) {
    return new StrictAggImplementor() {
      @Override
      public List<Type> getNotNullState(AggContext call) {
        return List.of(PercentileState.class);
      }

      @Override
      protected void implementNotNullReset(AggContext call, AggResetContext reset) {
        Family family = Families.exact(quantile, call.parameterRelTypes().get(0)).orElseThrow();
        Expression state =
            Expressions.new_(
                PercentileState.class,
                Expressions.constant(family.name()),
                Expressions.constant(quantile.fraction()),
                Expressions.constant(quantile.interpolated()));
        reset
            .currentBlock()
            .add(Expressions.statement(Expressions.assign(reset.accumulator().get(0), state)));
      }

      @Override
      protected void implementNotNullAdd(AggContext call, AggAddContext add) {
        Expression value = Expressions.box(add.arguments().get(0));
        Method method = Types.lookupMethod(PercentileState.class, "add", Object.class);
        add.currentBlock()
            .add(Expressions.statement(Expressions.call(add.accumulator().get(0), method, value)));
      }

      @Override
      protected Expression implementNotNullResult(AggContext call, AggResultContext result) {
        return Expressions.call(result.accumulator().get(0), "read");
      }
    };
  }
}
