package io.asap.memo;

import java.util.function.Function;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.tools.RelBuilderFactory;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * The configuration of a rule that has no options but Calcite's own. It spares each rule a
 * generated {@code Config} class.
 */
@API(status = API.Status.STABLE)
public record RuleConfig(
    Function<RuleConfig, RelRule<RuleConfig>> constructor,
    RelRule.OperandTransform operandSupplier,
    RelBuilderFactory relBuilderFactory,
    @Nullable String description)
    implements RelRule.Config {

  public static RuleConfig of(
      Function<RuleConfig, RelRule<RuleConfig>> constructor, RelRule.OperandTransform operands) {
    return new RuleConfig(constructor, operands, RelFactories.LOGICAL_BUILDER, null);
  }

  @Override
  public RelRule<RuleConfig> toRule() {
    return constructor.apply(this);
  }

  @Override
  public RuleConfig withOperandSupplier(RelRule.OperandTransform operands) {
    return new RuleConfig(constructor, operands, relBuilderFactory, description);
  }

  @Override
  public RuleConfig withRelBuilderFactory(RelBuilderFactory factory) {
    return new RuleConfig(constructor, operandSupplier, factory, description);
  }

  @Override
  public RuleConfig withDescription(@Nullable String text) {
    return new RuleConfig(constructor, operandSupplier, relBuilderFactory, text);
  }
}
