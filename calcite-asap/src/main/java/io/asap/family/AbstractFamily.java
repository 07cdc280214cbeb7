package io.asap.family;

import io.asap.function.Statistic;

/** A family that is printed as its name. */
public abstract class AbstractFamily implements Family {
  private final String name;
  private final Merging merging;

  protected AbstractFamily(String name, Merging merging) {
    this.name = name;
    this.merging = merging;
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final Merging merging() {
    return merging;
  }

  @Override
  public final String toString() {
    return name;
  }

  /** Returns the error for a read of a statistic that this family does not hold. */
  protected final IllegalArgumentException cannotRead(Statistic statistic) {
    return new IllegalArgumentException(name + " does not answer " + statistic);
  }

  /** Returns a statistic as the kind that this family holds. */
  protected final <T extends Statistic> T expect(Class<T> kind, Statistic statistic) {
    if (!kind.isInstance(statistic)) {
      throw cannotRead(statistic);
    }
    return kind.cast(statistic);
  }
}
