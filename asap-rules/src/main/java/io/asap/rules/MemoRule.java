package io.asap.rules;

import io.asap.memo.MemoCall;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.tools.RelBuilderFactory;
import org.jspecify.annotations.Nullable;

/** A rule that matches one operator of the memo. */
abstract class MemoRule<R extends RelNode> extends RelRule<MemoRule.Settings> {
  private final Class<R> type;

  MemoRule(Class<R> type) {
    this(type, null);
  }

  MemoRule(Class<R> type, @Nullable String description) {
    super(
        new Settings(
            RelFactories.LOGICAL_BUILDER,
            description,
            operand -> operand.operand(type).anyInputs()));
    this.type = type;
  }

  abstract void apply(R rel, MemoCall call);

  @Override
  public final void onMatch(RelOptRuleCall call) {
    apply(type.cast(call.rel(0)), (MemoCall) call);
  }

  /** The configuration that Calcite asks of every rule. These rules have no options. */
  record Settings(
      RelBuilderFactory relBuilderFactory,
      @Nullable String description,
      RelRule.OperandTransform operandSupplier)
      implements RelRule.Config {
    @Override
    public RelOptRule toRule() {
      throw new UnsupportedOperationException("a memo rule is made by its constructor");
    }

    @Override
    public RelRule.Config withRelBuilderFactory(RelBuilderFactory factory) {
      return new Settings(factory, description, operandSupplier);
    }

    @Override
    public RelRule.Config withDescription(@Nullable String text) {
      return new Settings(relBuilderFactory, text, operandSupplier);
    }

    @Override
    public RelRule.Config withOperandSupplier(RelRule.OperandTransform transform) {
      return new Settings(relBuilderFactory, description, transform);
    }
  }
}
