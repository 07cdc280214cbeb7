package io.asap.family.exact;

import io.asap.family.AbstractFamily;
import io.asap.family.ExactFamily;
import io.asap.family.Parameters;
import io.asap.family.StateStep;

/** An exact family whose state takes the same memory and time however many rows it is given. */
abstract class FixedSizeFamily extends AbstractFamily implements ExactFamily {
  private final int bytes;
  private final Nanos nanos;

  /** How long each {@link StateStep} of such a state takes. */
  record Nanos(double open, double add, double merge, double read) {}

  FixedSizeFamily(String name, Merging merging, int bytes, Nanos nanos) {
    super(name, merging);
    this.bytes = bytes;
    this.nanos = nanos;
  }

  @Override
  public final double bytes(Parameters parameters, double rows) {
    return bytes;
  }

  @Override
  public final double nanos(StateStep step) {
    return switch (step) {
      case OPEN -> nanos.open;
      case ADD -> nanos.add;
      case MERGE -> nanos.merge;
      case READ -> nanos.read;
      default -> 0;
    };
  }
}
