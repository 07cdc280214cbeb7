package io.asap.runtime;

import com.google.common.base.Equivalence;
import io.asap.function.CheckedArithmetic;
import io.asap.function.EvaluationException;
import io.asap.memo.RelCopier;
import io.asap.plan.PlanNode;
import io.asap.runtime.expression.CodeCache;
import io.asap.runtime.expression.Failures;
import io.asap.runtime.expression.Variables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.calcite.adapter.enumerable.EnumerableCalc;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableInterpretable;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRules;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelCollationTraitDef;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.runtime.Bindable;
import org.apache.calcite.tools.Programs;
import org.jspecify.annotations.Nullable;

/**
 * Runs any operator in Calcite's Enumerable convention, over the rows of its inputs. It is planned
 * in a cluster of its own and compiled on first use.
 *
 * <p>An input that reads a correlation variable has no rows of its own, so it is compiled too.
 */
final class EnumerableOperator implements RowOperator {
  private record Input(EnumerableInput leaf, int node) {}

  private record Code(
      Bindable<?> bindable, Map<String, Object> variables, List<Input> inputs, JavaCalls calls) {}

  private final PlanNode root;
  private final RelNode rel;
  private final List<PlanNode> nodes;
  private final IntFunction<RowOperator> operators;
  private @Nullable Code code;

  /** Creates the operator, given the plan's nodes and their operators by id. */
  EnumerableOperator(PlanNode root, List<PlanNode> nodes, IntFunction<RowOperator> operators) {
    this.root = root;
    this.rel = root.rel();
    this.nodes = nodes;
    this.operators = operators;
  }

  @Override
  public void read(Evaluation evaluation, RowSink sink) {
    if (code == null) {
      Object key = Equivalence.identity().wrap(root);
      code = guarded(() -> CodeCache.get(evaluation, key, this::compile));
    }
    Code compiled = code;
    Map<String, Object> variables = new HashMap<>(compiled.variables);
    compiled.calls.bind(evaluation, variables);
    for (Input input : compiled.inputs) {
      variables.put(
          input.leaf.variable(),
          input.leaf.enumerable(operators.apply(input.node).rows(evaluation)));
    }
    guarded(() -> run(compiled.bindable, new Variables(evaluation, variables))).forEach(sink::row);
  }

  private List<Object[]> run(Bindable<?> bindable, Variables variables) {
    int width = rel.getRowType().getFieldCount();
    List<Object[]> rows = new ArrayList<>();
    try (Enumerator<?> enumerator = bindable.bind(variables).enumerator()) {
      while (enumerator.moveNext()) {
        rows.add(EnumerableInput.toArray(enumerator.current(), width));
      }
    }
    return rows;
  }

  private <T> T guarded(Supplier<T> work) {
    try {
      return work.get();
    } catch (RelOptPlanner.CannotPlanException e) {
      throw new EvaluationException("Calcite cannot execute this " + rel.getRelTypeName(), e);
    } catch (RuntimeException | ExceptionInInitializerError e) {
      throw Failures.of(e);
    }
  }

  private Code compile() {
    VolcanoPlanner planner = new VolcanoPlanner();
    planner.addRelTraitDef(ConventionTraitDef.INSTANCE);
    planner.addRelTraitDef(RelCollationTraitDef.INSTANCE);
    RelOptUtil.registerDefaultRules(planner, false, false);
    // It sorts its inputs, which label sets and NaN do not survive.
    planner.removeRule(EnumerableRules.ENUMERABLE_MERGE_JOIN_RULE);
    RelOptCluster cluster =
        RelOptCluster.create(
            planner,
            new RexBuilder(
                new JavaTypeFactoryImpl(rel.getCluster().getTypeFactory().getTypeSystem())));
    List<Input> inputs = new ArrayList<>();
    JavaCalls calls = new JavaCalls(cluster.getRexBuilder());
    RelNode logical = CheckedArithmetic.rewrite(copy(root, cluster, inputs).accept(calls));
    RelNode physical =
        Programs.standard()
            .run(
                planner,
                logical,
                logical.getTraitSet().replace(EnumerableConvention.INSTANCE).simplify(),
                List.of(),
                List.of());
    // A calc yields arrays, whatever form its input's rows have.
    EnumerableRel arrays =
        EnumerableCalc.create(physical, RexProgram.createIdentity(physical.getRowType()));
    Map<String, Object> variables = new HashMap<>();
    Bindable<?> bindable =
        EnumerableInterpretable.toBindable(variables, null, arrays, EnumerableRel.Prefer.ARRAY);
    return new Code(bindable, variables, inputs, calls);
  }

  private RelNode copy(PlanNode node, RelOptCluster cluster, List<Input> inputs) {
    List<RelNode> copies = new ArrayList<>();
    for (int id : node.inputs()) {
      RelNode input = nodes.get(id).rel();
      if (RelOptUtil.getVariablesUsed(input).isEmpty()) {
        EnumerableInput leaf =
            new EnumerableInput(cluster, input.getRowType(), "input" + inputs.size());
        inputs.add(new Input(leaf, id));
        copies.add(leaf);
      } else {
        copies.add(copy(nodes.get(id), cluster, inputs));
      }
    }
    return node.rel() instanceof Correlate correlate
        ? correlate.copy(cluster.traitSetOf(Convention.NONE), copies)
        : RelCopier.copy(node.rel(), cluster, copies);
  }
}
