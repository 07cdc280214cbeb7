package io.asap.data;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;

/**
 * A sample on its way into time order.
 *
 * @param series its position among the series, which are in the order in which they were first read
 * @param place as {@link Places} numbers it
 */
record Sample(int series, long time, double value, long place) implements TimeSorter.Timed {
  static final Spool.Codec<Sample> CODEC = new Spool.Codec<>(Sample::write, Sample::read);

  @Override
  public int bytes() {
    return 48;
  }

  private void write(Encoder out) {
    out.writeLong(series);
    out.writeLong(time);
    out.writeDouble(value);
    out.writeLong(place);
  }

  private static Sample read(Decoder in) {
    return new Sample(in.readInt(), in.readLong(), in.readDouble(), in.readLong());
  }
}
