package io.asap.bench.cluster;

import java.util.SortedMap;
import java.util.random.RandomGenerator;

/**
 * A series, and how its value moves.
 *
 * @param level a gauge's usual value, or what a counter gains in a scrape on average
 */
record ClusterSeries(SortedMap<String, String> labels, Motion motion, double level) {
  enum Motion {
    CONSTANT,
    /** A gauge that drifts around its level in whole numbers. */
    WHOLE_GAUGE,
    /** A gauge with two decimals. */
    GAUGE,
    /** A counter of events or bytes. */
    COUNTER,
    /** A counter of seconds, to the millisecond. */
    SECONDS,
    /** A histogram's later bucket or count, which shares the draw of the series before it. */
    BUCKET
  }

  /** A counter starts above zero, near which Prometheus 2 and 3 extrapolate differently. */
  double first() {
    return switch (motion) {
      case CONSTANT, GAUGE -> level;
      case WHOLE_GAUGE -> Math.rint(level);
      case COUNTER, SECONDS, BUCKET -> Math.ceil(100 * level);
    };
  }

  /** Returns a draw between 0 and 1, given that of the series before it. */
  double draw(RandomGenerator random, double earlier) {
    return motion == Motion.BUCKET || motion == Motion.CONSTANT ? earlier : random.nextDouble();
  }

  double next(double value, double draw) {
    double drifted = 0.9 * value + 0.2 * draw * level;
    return switch (motion) {
      case CONSTANT -> value;
      case WHOLE_GAUGE -> Math.rint(drifted);
      case GAUGE -> Math.rint(100 * drifted) / 100;
      case COUNTER, BUCKET -> value + Math.rint(2 * draw * level);
      case SECONDS -> Math.rint(1000 * (value + 2 * draw * level)) / 1000;
    };
  }
}
