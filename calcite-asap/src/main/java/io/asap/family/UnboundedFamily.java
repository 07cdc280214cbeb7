package io.asap.family;

/** A family that keeps the objects that it is given, and so grows with its rows. */
public abstract class UnboundedFamily extends AbstractFamily implements ExactFamily {
  private final int bytesPerRow;

  protected UnboundedFamily(String name, Merging merging, int bytesPerRow) {
    super(name, merging);
    this.bytesPerRow = bytesPerRow;
  }

  @Override
  public final boolean isBounded() {
    return false;
  }

  @Override
  public final boolean isNumeric() {
    return false;
  }

  @Override
  public final double bytes(Parameters parameters, double rows) {
    return 3 * Footprint.OBJECT + bytesPerRow * rows;
  }
}
