package io.asap.bench.planning;

import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Random queries on one table, so that nearly any two of a kind could share a state. */
final class Coupled {
  /** 100,000 series with a row every 10 s. */
  private static final String TABLE =
      """
      data:
        - table: events
          time: ts
          columns: {ts: timestamp, d3: varchar, d10: varchar, d50: varchar, d200: varchar,
                    d1000: varchar, d5000: varchar, user_id: bigint, amount: double}
      statistics:
        events:
          rows_per_second: 10000
          distinct: {d3: 3, d10: 10, d50: 50, d200: 200, d1000: 1000, d5000: 5000, user_id: 1000000}
      defaults: {every: 1m}
      queries:
      """;

  private static final List<String> DIMENSIONS =
      List.of("d3", "d10", "d50", "d200", "d1000", "d5000");
  private static final List<Integer> MINUTES = List.of(1, 5, 15, 30, 60, 180, 360, 720, 1440);
  private static final List<Double> QUANTILES = List.of(0.5, 0.9, 0.95, 0.99);

  private Coupled() {}

  /** Writes a workload file into a folder, and loads it. */
  static Engine load(int queries, long seed, Path folder) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    StringBuilder text = new StringBuilder(TABLE);
    for (int i = 0; i < queries; i++) {
      text.append(query(random));
    }
    Path file = Files.writeString(folder.resolve("coupled.yaml"), text);
    return Engine.load(List.of(file), Defaults.NONE);
  }

  private static String query(SplittableRandom random) {
    List<String> unused = new ArrayList<>(DIMENSIONS);
    List<String> keys = new ArrayList<>();
    for (int left = 1 + random.nextInt(2); left > 0; left--) {
      keys.add(unused.remove(random.nextInt(unused.size())));
    }
    String by = String.join(", ", keys);
    int kind = random.nextInt(5);
    boolean ranks = kind == 4;
    String measure =
        switch (kind) {
          case 0 -> "SUM(amount)";
          case 1 ->
              "PERCENTILE_CONT(%s) WITHIN GROUP (ORDER BY amount)"
                  .formatted(pick(random, QUANTILES));
          case 2 -> "COUNT(DISTINCT user_id)";
          default -> "COUNT(*)";
        };
    return """
      - accuracy: {%s: 0.01}
        sql: >
          SELECT %s, %s AS score FROM events
          WHERE ts > CURRENT_TIMESTAMP - INTERVAL '%s' MINUTE(4) AND ts <= CURRENT_TIMESTAMP
          GROUP BY %s %s
    """
        .formatted(
            ranks ? "frequency" : kind == 1 ? "rank" : "relative",
            by,
            measure,
            pick(random, MINUTES),
            by,
            ranks ? "ORDER BY score DESC LIMIT 10" : "");
  }

  private static <T> T pick(SplittableRandom random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
