package com.example.clicks;

import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;

/** An operator that ASAP does not know. It divides the last column, a DOUBLE, by its total. */
public class Share extends SingleRel {
  Share(RelOptCluster cluster, RelTraitSet traits, RelNode input) {
    super(cluster, traits, input);
  }

  public static Share of(RelNode input) {
    return new Share(input.getCluster(), input.getCluster().traitSetOf(Convention.NONE), input);
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new Share(getCluster(), traits, sole(inputs));
  }

  @Override
  public void register(RelOptPlanner planner) {
    planner.addRule(EnumerableShare.RULE);
  }
}
