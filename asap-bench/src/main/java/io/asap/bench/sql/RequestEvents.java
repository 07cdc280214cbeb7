package io.asap.bench.sql;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Requests at an even pace: services alike, Zipf paths and users, and log-normal latency. */
final class RequestEvents {
  /** The columns, as a workload declares them. */
  static final String COLUMNS =
      "{ts: timestamp, service: varchar, path: varchar, user_id: bigint, latency: double}";

  static final int SERVICES = 50;
  static final int PATHS = 100_000;
  static final int USERS = 1_000_000;
  static final long START = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();

  record Event(long time, String service, String path, long user, double latency) {}

  private final SplittableRandom random = new SplittableRandom(1);
  private final double[] paths = zipf(PATHS);
  private final double[] users = zipf(USERS);
  private final long count;
  private final long millis;
  private long made;

  /** Creates {@code count} events, in the {@code millis} after {@link #START}. */
  RequestEvents(long count, long millis) {
    this.count = count;
    this.millis = millis;
  }

  /** Returns the running sums of 1, 1/2, 1/3 and so on. */
  private static double[] zipf(int values) {
    double[] sums = new double[values];
    Arrays.setAll(sums, i -> (i == 0 ? 0 : sums[i - 1]) + 1.0 / (i + 1));
    return sums;
  }

  private int draw(double[] sums) {
    int found = Arrays.binarySearch(sums, random.nextDouble(sums[sums.length - 1]));
    return found < 0 ? -found - 1 : found;
  }

  /** Returns the next events up to a time. Each has strings of its own, as if it were parsed. */
  List<Event> through(long end) {
    List<Event> events = new ArrayList<>();
    for (; made < count && timeOf(made) <= end; made++) {
      events.add(
          new Event(
              timeOf(made),
              "service-" + random.nextInt(SERVICES),
              "/items/" + draw(paths),
              draw(users),
              0.12 * Math.exp(0.6 * random.nextGaussian())));
    }
    return events;
  }

  private long timeOf(long event) {
    return START + 1 + event * millis / count;
  }
}
