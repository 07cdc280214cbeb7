package io.asap.server.http;

import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.promql.PromqlFrontend;
import io.asap.server.api.Call;
import io.asap.server.ingest.Footprint;
import io.asap.server.ingest.RemoteProtocol;
import io.asap.time.Schedule;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * Writes made-up samples to a scratch copy of some of the workload's queries, and asks for them, so
 * that the JVM compiles their way. A few requests a minute would leave it interpreted for hours.
 */
final class WarmUp {
  private static final int MOST_QUERIES = 12;
  private static final int ROUNDS = 400;
  private static final int QUERIES_PER_ROUND = 20;
  private static final int MOST_STEPS = 40;
  private static final Duration LONGEST = Duration.ofSeconds(30);
  private static final long MINUTE = 60_000;

  /** A whole minute, long ago. */
  private static final long START = 1_700_000_040_000L;

  private final List<Query> queries = new ArrayList<>();
  private final Set<String> metrics = new LinkedHashSet<>();
  private final Random random = new Random(1);

  /** Picks queries from all over a plan. They are lowered anew, and share nothing with it. */
  WarmUp(Plan plan) {
    List<PlannedQuery> planned = plan.queries();
    int stride = 1 + planned.size() / MOST_QUERIES;
    for (int i = 0; i < planned.size(); i += stride) {
      Query query = planned.get(i).query();
      try {
        add(
            new Query(
                query.name(),
                query.text(),
                new PromqlFrontend().lower(query.text()),
                query.schedule(),
                query.target()));
      } catch (InputException e) {
        // It is SQL, which this API does not serve.
      }
    }
  }

  /** A subquery is left out, as nothing bounds its work. */
  private void add(Query query) {
    Footprint footprint = Footprint.of(query.rel());
    if (!footprint.subquery() && !query.schedule().isOnce()) {
      queries.add(query);
      metrics.addAll(footprint.metrics());
    }
  }

  List<Query> queries() {
    return queries;
  }

  /**
   * Runs until it is done, out of time or interrupted.
   *
   * @param secret that of the scratch workload, which has the {@link #queries}
   * @param answered is told of each query that gets an answer
   */
  void run(OwnConnection server, String secret, Runnable answered) throws IOException {
    String header = Dispatcher.HEADER + ": " + secret + "\r\n";
    MadeUpSamples samples = new MadeUpSamples(metrics, queries.stream().map(Query::text).toList());
    long deadline = System.nanoTime() + LONGEST.toNanos();
    long time = START;
    for (int round = 0; round < ROUNDS && System.nanoTime() < deadline; round++) {
      long from = time;
      time += round % 4 == 0 ? 10 * MINUTE : MINUTE;
      byte[] write = samples.request(from, time, round % 4 == 2);
      server.post(Routes.API + "write", header, RemoteProtocol.CONTENT_TYPE, write);
      server.get("/-/ready", "");
      for (int i = 0; i < QUERIES_PER_ROUND; i++) {
        if (Thread.currentThread().isInterrupted()) {
          return;
        } else if (ask(server, header, queries.get(i % queries.size()), time - MINUTE)) {
          answered.run();
        }
      }
    }
  }

  private boolean ask(OwnConnection server, String header, Query query, long now)
      throws IOException {
    Schedule schedule = query.schedule();
    long step = schedule.intervalMillis();
    long time =
        schedule.anyTime() ? now + random.nextInt((int) MINUTE) : schedule.grid().floor(now);
    long steps = Math.min(MOST_STEPS, schedule.historyMillis() / step);
    String route = Routes.API + (steps == 0 ? "query" : "query_range");
    String form =
        "query="
            + URLEncoder.encode(query.text(), StandardCharsets.UTF_8)
            + (steps == 0
                ? "&time=" + seconds(time)
                : "&start=%s&end=%s&step=%s"
                    .formatted(seconds(time - steps * step), seconds(time), seconds(step)));
    return random.nextBoolean()
        ? server.get(route + "?" + form, header)
        : server.post(route, header, Call.FORM, form.getBytes(StandardCharsets.UTF_8));
  }

  private static String seconds(long millis) {
    return BigDecimal.valueOf(millis, 3).toPlainString();
  }
}
