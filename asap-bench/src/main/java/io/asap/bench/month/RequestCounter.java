package io.asap.bench.month;

import java.util.List;
import java.util.SplittableRandom;

/**
 * The seeded samples of one series: a pod's requests with one status, scraped every minute. A pod
 * lives for ten days, and another then takes its place. Now and then it restarts.
 */
final class RequestCounter {
  static final long SCRAPE_MILLIS = 60_000;
  static final int JOBS = 20;

  private static final List<String> CODES = List.of("200", "302", "400", "404", "500");
  private static final int[] PER_MINUTE = {600, 40, 8, 20, 2};
  private static final int LIFE_MINUTES = 10 * 1440;
  private static final int MINUTES_PER_RESTART = 20_000;

  /** Its first scrape, and the one after its last. */
  final int born;

  final int ended;

  /** Its place in each minute. It is odd, and so on the edge of no window. */
  final long offsetMillis;

  private final int place;
  private final int generation;
  private final SplittableRandom random;
  private final int mostPerMinute;
  private long value;

  /** Creates the series that has a place at a minute. */
  RequestCounter(int place, int minute) {
    SplittableRandom pod = new SplittableRandom(place / CODES.size());
    int age = pod.nextInt(LIFE_MINUTES);
    this.place = place;
    this.generation = (minute + age) / LIFE_MINUTES;
    this.born = Math.max(0, generation * LIFE_MINUTES - age);
    this.ended = (generation + 1) * LIFE_MINUTES - age;
    this.offsetMillis = pod.nextLong(SCRAPE_MILLIS) | 1;
    this.mostPerMinute = (int) (2 * PER_MINUTE[place % CODES.size()] * pod.nextDouble(0.5, 1.5));
    this.random = new SplittableRandom(((long) generation << Integer.SIZE) + place);
  }

  String job() {
    return "job-" + place / CODES.size() % JOBS;
  }

  boolean countsErrors() {
    return CODES.get(place % CODES.size()).equals("500");
  }

  /** Returns names and values in turn. */
  List<String> labels() {
    return List.of(
        "__name__",
        "http_requests_total",
        "code",
        CODES.get(place % CODES.size()),
        "job",
        job(),
        "pod",
        "%s-%d-%d".formatted(job(), place / CODES.size(), generation));
  }

  /** Returns the values of its next scrapes. */
  double[] next(int scrapes) {
    double[] values = new double[scrapes];
    for (int i = 0; i < scrapes; i++) {
      value = random.nextInt(MINUTES_PER_RESTART) == 0 ? 0 : value;
      value += random.nextInt(mostPerMinute + 1);
      values[i] = (double) value;
    }
    return values;
  }
}
