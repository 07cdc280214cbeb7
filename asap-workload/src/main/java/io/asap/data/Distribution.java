package io.asap.data;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Random;
import java.util.function.DoubleSupplier;

/** How generated values vary. {@link Random} and {@link StrictMath} make them equal everywhere. */
public sealed interface Distribution {
  /** Returns the values of one series, whose samples are {@code seconds} apart. */
  DoubleSupplier values(Random random, double seconds);

  /** Every value between two limits is as likely. */
  record Uniform(double min, double max) implements Distribution {
    public Uniform {
      checkArgument(min <= max, "min must not be above max");
    }

    @Override
    public DoubleSupplier values(Random random, double seconds) {
      return () -> min + (max - min) * random.nextDouble();
    }
  }

  /** The bell curve. */
  record Normal(double mean, double stddev) implements Distribution {
    @Override
    public DoubleSupplier values(Random random, double seconds) {
      return () -> mean + stddev * random.nextGaussian();
    }
  }

  /** Positive values with a long tail, like latencies; sigma is the spread of their logarithm. */
  record LogNormal(double median, double sigma) implements Distribution {
    @Override
    public DoubleSupplier values(Random random, double seconds) {
      return () -> median * StrictMath.exp(sigma * random.nextGaussian());
    }
  }

  /** A whole count that grows by {@code rate} a second and restarts at random, on average. */
  record Counter(double rate, double resetsPerSecond) implements Distribution {
    @Override
    public DoubleSupplier values(Random random, double seconds) {
      return new DoubleSupplier() {
        private double total;

        @Override
        public double getAsDouble() {
          if (random.nextDouble() < resetsPerSecond * seconds) {
            total = 0;
          }
          total += 2 * rate * seconds * random.nextDouble();
          return Math.floor(total);
        }
      };
    }
  }
}
