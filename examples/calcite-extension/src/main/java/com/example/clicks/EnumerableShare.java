package com.example.clicks;

import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.JavaRowFormat;
import org.apache.calcite.adapter.enumerable.PhysTypeImpl;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.convert.ConverterRule;

/** Runs a {@link Share} of at least two columns, in Calcite's own engine and in ASAP's. */
public final class EnumerableShare extends Share implements EnumerableRel {
  static final RelOptRule RULE =
      ConverterRule.Config.INSTANCE
          .withConversion(
              Share.class, Convention.NONE, EnumerableConvention.INSTANCE, "EnumerableShareRule")
          .withRuleFactory(Rule::new)
          .toRule();

  private EnumerableShare(RelTraitSet traits, RelNode input) {
    super(input.getCluster(), traits, input);
  }

  /** The generated code calls this. */
  public static Enumerable<Object[]> divide(Enumerable<Object[]> input) {
    List<Object[]> rows = input.select(Object[]::clone).toList();
    double total = rows.stream().mapToDouble(row -> (Double) row[row.length - 1]).sum();
    rows.forEach(row -> row[row.length - 1] = (Double) row[row.length - 1] / total);
    return Linq4j.asEnumerable(rows);
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new EnumerableShare(traits, sole(inputs));
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    Result child = implementor.visitChild(this, 0, (EnumerableRel) input, Prefer.ARRAY);
    BlockBuilder code = new BlockBuilder();
    Expression rows =
        child.physType.convertTo(code.append("rows", child.block), JavaRowFormat.ARRAY);
    code.add(Expressions.call(EnumerableShare.class, "divide", rows));
    return implementor.result(
        PhysTypeImpl.of(implementor.getTypeFactory(), getRowType(), JavaRowFormat.ARRAY),
        code.toBlock());
  }

  private static final class Rule extends ConverterRule {
    Rule(Config config) {
      super(config);
    }

    @Override
    public RelNode convert(RelNode share) {
      return new EnumerableShare(share.getTraitSet().replace(out), convert(share.getInput(0), out));
    }
  }
}
