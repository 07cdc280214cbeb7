package io.asap.family;

import io.asap.family.Fixture.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The shapes of data on which every sketch is tried. */
public enum DataShape {
  UNIFORM,
  ZIPF,
  LOG_NORMAL,
  SORTED,
  CONSTANT,
  TWO_POINT;

  /** Returns rows among which are NULLs and, in some draws, zeros and negative values. */
  public List<Row> draw(int count, Random random) {
    boolean signed = random.nextBoolean();
    List<Double> values = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int lot = random.nextInt(20);
      double value = next(i, random);
      if (signed && lot < 6) {
        value = lot < 2 ? 0 : -value;
      }
      values.add(lot == 19 ? null : value);
    }
    return Fixture.rows(values);
  }

  private double next(int index, Random random) {
    return switch (this) {
      case UNIFORM -> 1000 * random.nextDouble();
      case ZIPF -> Math.floor(Math.pow(1e6, random.nextDouble()));
      case LOG_NORMAL -> Math.exp(2 * random.nextGaussian());
      case SORTED -> index;
      case CONSTANT -> 42.5;
      case TWO_POINT -> random.nextBoolean() ? 1 : 1e6;
    };
  }
}
