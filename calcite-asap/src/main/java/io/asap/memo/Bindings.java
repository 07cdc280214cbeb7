package io.asap.memo;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptRuleOperand;
import org.apache.calcite.plan.RelOptRuleOperandChildPolicy;
import org.apache.calcite.rel.RelNode;

/** Matches a rule's operands, to any depth, against the members of the memo's groups. */
final class Bindings {
  private Bindings() {}

  /**
   * Returns each way to bind an operand and those below it, in the order of {@code call.rel(i)}.
   *
   * @param shown gives the operator that a rule sees for a member
   */
  static List<List<RelNode>> of(
      RelOptRuleOperand operand, Candidate candidate, UnaryOperator<RelNode> shown) {
    RelNode rel = shown.apply(candidate.rel());
    List<RelOptRuleOperand> children = operand.getChildOperands();
    if (!operand.matches(rel) || children.size() > candidate.inputs().size()) {
      return List.of();
    }
    List<List<RelNode>> bindings = List.of(List.of(rel));
    for (int i = 0; i < children.size(); i++) {
      RelOptRuleOperand child = children.get(i);
      List<Group> inputs =
          operand.childPolicy == RelOptRuleOperandChildPolicy.UNORDERED
              ? candidate.inputs()
              : List.of(candidate.inputs().get(i));
      List<List<RelNode>> below =
          inputs.stream()
              .flatMap(input -> input.members().stream())
              .flatMap(member -> of(child, member, shown).stream())
              .toList();
      bindings =
          Lists.cartesianProduct(bindings, below).stream()
              .map(parts -> parts.stream().flatMap(List::stream).toList())
              .toList();
    }
    return bindings;
  }
}
