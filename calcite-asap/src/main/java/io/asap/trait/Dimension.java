package io.asap.trait;

import java.util.Objects;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelTrait;
import org.apache.calcite.plan.RelTraitDef;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/** The {@link RelTraitDef} of one property. Its default leaves the property open. */
final class Dimension<T> extends RelTraitDef<RelTrait> {
  private final String name;
  private final Class<T> type;
  private final RelTrait open = new Value(this, null);

  Dimension(String name, Class<T> type) {
    this.name = name;
    this.type = type;
  }

  @SuppressWarnings("ReferenceEquality") // A dimension is a constant.
  @Nullable T get(RelTraitSet traits) {
    // RelTraitSet.getTrait would make a virtual call for each trait.
    for (int i = traits.size() - 1; i >= 0; i--) {
      if (traits.getTrait(i) instanceof Value trait && trait.dimension == this) {
        return type.cast(trait.value);
      }
    }
    return null;
  }

  RelTraitSet set(RelTraitSet traits, @Nullable T value) {
    return Objects.equals(get(traits), value) ? traits : traits.plus(new Value(this, value));
  }

  @Override
  public Class<RelTrait> getTraitClass() {
    return RelTrait.class;
  }

  @Override
  public String getSimpleName() {
    return name;
  }

  @Override
  public RelTrait getDefault() {
    return canonize(open);
  }

  /** Rules add candidates for each value; nothing converts one value into another. */
  @Override
  public boolean canConvert(RelOptPlanner planner, RelTrait from, RelTrait to) {
    return false;
  }

  @Override
  public @Nullable RelNode convert(
      RelOptPlanner planner, RelNode rel, RelTrait to, boolean allowInfiniteCostConverters) {
    return null;
  }

  /** Calcite hashes all of an operator's traits each time that it sets one, so the hash is kept. */
  private static final class Value implements RelTrait {
    private final Dimension<?> dimension;
    private final @Nullable Object value;
    private final int hash;

    Value(Dimension<?> dimension, @Nullable Object value) {
      this.dimension = dimension;
      this.value = value;
      this.hash = Objects.hashCode(value);
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(@Nullable Object object) {
      return object instanceof Value other
          && hash == other.hash
          && dimension.equals(other.dimension)
          && Objects.equals(value, other.value);
    }

    @Override
    public RelTraitDef<RelTrait> getTraitDef() {
      return dimension;
    }

    @Override
    public boolean satisfies(RelTrait required) {
      return required instanceof Value other && (other.value == null || equals(other));
    }

    @Override
    public void register(RelOptPlanner planner) {}

    @Override
    public String toString() {
      return value == null ? "any" : value.toString();
    }
  }
}
