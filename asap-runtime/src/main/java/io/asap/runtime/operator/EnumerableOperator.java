package io.asap.runtime.operator;

import com.google.common.base.Equivalence;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.asap.function.AsapRexBuilder;
import io.asap.function.CheckedArithmetic;
import io.asap.function.EvaluationException;
import io.asap.normalize.RelCopier;
import io.asap.rel.OpaqueOperator;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.expression.CodeCache;
import io.asap.runtime.expression.Failures;
import io.asap.runtime.expression.VariableContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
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
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelCollationTraitDef;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.convert.ConverterRule;
import org.apache.calcite.rel.core.Correlate;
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
public final class EnumerableOperator {
  /** An operator of a plan, with its inputs. */
  public interface Operand {
    RelNode rel();

    List<? extends Operand> inputs();

    RowOperator rows();
  }

  private record Input(EnumerableInput leaf, List<Integer> path) {}

  private record Code(
      Bindable<?> bindable, Map<String, Object> variables, List<Input> inputs, JavaCalls calls) {}

  private final RelNode rel;
  private final List<? extends Operand> operands;

  private volatile @Nullable Code code;

  private EnumerableOperator(RelNode rel, List<? extends Operand> operands) {
    this.rel = rel;
    this.operands = operands;
  }

  public static RowOperator of(RelNode rel, List<? extends Operand> operands) {
    return RowOperator.ofRows(new EnumerableOperator(rel, operands)::read);
  }

  /**
   * Finds an operand by its position at each level. Code may have been compiled for another
   * runtime.
   */
  private Operand operandAt(List<Integer> path) {
    Operand operand = operands.get(path.get(0));
    for (int position : path.subList(1, path.size())) {
      operand = operand.inputs().get(position);
    }
    return operand;
  }

  private void read(ExecutionContext context, Consumer<Object[]> sink) {
    if (code == null) {
      Object key = Equivalence.identity().wrap(rel);
      code = guarded(() -> CodeCache.get(context, key, this::compile));
    }
    Code compiled = code;
    Map<String, Object> variables = new HashMap<>(compiled.variables);
    compiled.calls.bind(context, variables);
    for (Input input : compiled.inputs) {
      variables.put(
          input.leaf.variable(), input.leaf.enumerable(operandAt(input.path).rows().rows(context)));
    }
    guarded(() -> run(compiled.bindable, new VariableContext(context, variables))).forEach(sink);
  }

  private List<Object[]> run(Bindable<?> bindable, VariableContext variables) {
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
            new AsapRexBuilder(
                new JavaTypeFactoryImpl(rel.getCluster().getTypeFactory().getTypeSystem())));
    List<Input> inputs = new ArrayList<>();
    JavaCalls calls = new JavaCalls(cluster.getRexBuilder(), true);
    RelNode physical;
    if (rel instanceof OpaqueOperator opaque) {
      RelOptCluster users = opaque.operator().getCluster();
      physical = implement(opaque.over(copyInputs(operands, List.of(), users, inputs)));
    } else {
      RelNode logical =
          CheckedArithmetic.rewrite(copy(rel, operands, List.of(), cluster, inputs).accept(calls));
      physical =
          Programs.standard()
              .run(
                  planner,
                  logical,
                  logical.getTraitSet().replace(EnumerableConvention.INSTANCE).simplify(),
                  List.of(),
                  List.of());
    }
    // A calc yields arrays, whatever form its input's rows have.
    EnumerableRel arrays =
        EnumerableCalc.create(physical, RexProgram.createIdentity(physical.getRowType()));
    Map<String, Object> variables = new HashMap<>();
    Bindable<?> bindable =
        EnumerableInterpretable.toBindable(variables, null, arrays, EnumerableRel.Prefer.ARRAY);
    return new Code(bindable, variables, inputs, calls);
  }

  /**
   * Converts an operator of the user's by a rule that it registers or that its own planner has.
   * That planner is not run, since it may be in use.
   */
  private static RelNode implement(RelNode operator) {
    if (operator instanceof EnumerableRel) {
      return operator;
    }
    HepPlanner registered = new HepPlanner(HepProgram.builder().build());
    operator.register(registered);
    for (RelOptRule rule :
        Iterables.concat(registered.getRules(), operator.getCluster().getPlanner().getRules())) {
      if (rule instanceof ConverterRule converter
          && converter.getOperand().matches(operator)
          && converter.convert(operator) instanceof EnumerableRel converted) {
        return converted;
      }
    }
    throw new EvaluationException(
        "%s cannot be run; register a ConverterRule from it to EnumerableConvention"
            .formatted(operator.getRelTypeName()));
  }

  private static RelNode copy(
      RelNode node,
      List<? extends Operand> below,
      List<Integer> path,
      RelOptCluster cluster,
      List<Input> inputs) {
    List<RelNode> copies = copyInputs(below, path, cluster, inputs);
    return node instanceof Correlate correlate
        ? correlate.copy(cluster.traitSetOf(Convention.NONE), copies)
        : RelCopier.copy(node, cluster, copies);
  }

  private static List<RelNode> copyInputs(
      List<? extends Operand> below,
      List<Integer> path,
      RelOptCluster cluster,
      List<Input> inputs) {
    List<RelNode> copies = new ArrayList<>();
    for (Operand operand : below) {
      RelNode input = operand.rel();
      List<Integer> longer =
          ImmutableList.<Integer>builder().addAll(path).add(copies.size()).build();
      if (RelOptUtil.getVariablesUsed(input).isEmpty()) {
        EnumerableInput leaf =
            new EnumerableInput(cluster, input.getRowType(), "input" + inputs.size());
        inputs.add(new Input(leaf, longer));
        copies.add(leaf);
      } else {
        copies.add(copy(input, operand.inputs(), longer, cluster, inputs));
      }
    }
    return copies;
  }
}
