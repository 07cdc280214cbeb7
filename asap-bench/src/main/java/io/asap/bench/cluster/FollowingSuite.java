package io.asap.bench.cluster;

import static com.google.common.base.Preconditions.checkState;
import static io.asap.bench.Table.figure;
import static io.asap.bench.Table.times;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.math.Quantiles;
import io.asap.bench.Suite;
import io.asap.bench.Table;
import io.asap.bench.promql.Connection.Reply;
import io.asap.bench.promql.Replies;
import io.asap.bench.promql.ServerProcess;
import io.asap.bench.promql.ServerProcess.Program;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/**
 * ASAP follows a Prometheus that is given the cluster, with no sender and no settings. Ticks take
 * their real 30 seconds, so that all that following costs Prometheus is counted. The same requests
 * are then asked of Prometheus directly, which also judges the answers.
 */
public final class FollowingSuite implements Suite {
  /** By then ASAP has read a scrape by itself. */
  private static final long POLLED_MILLIS = 20_000;

  private static final String READS = "asap_upstream_requests_total{purpose=\"read\"}";

  /** The requests of a dashboards' refresh or of the rules, as ASAP answered them. */
  private record Round(
      String title,
      List<ClusterQuery> requests,
      List<Reply> replies,
      double millis,
      double reads) {}

  @Override
  public void run(Options options) throws IOException, InterruptedException {
    if (options.corpus().isEmpty()) {
      System.err.println("following: the suite is skipped, as it needs --corpus");
      return;
    }
    Size size = options.size();
    Fleet fleet = new Kubernetes(options.corpus().get().toAbsolutePath(), size.scale());
    long history = Race.historyMillis(size);
    Sender sender =
        new Sender(
            fleet,
            Instant.now()
                .minusMillis(history + 3_600_000)
                .truncatedTo(ChronoUnit.HOURS)
                .toEpochMilli());
    try (ServerProcess prometheus = new ServerProcess(Program.PROMETHEUS, List.of(), "", options)) {
      for (long end = sender.time() + history; sender.time() < end; ) {
        scrape(sender, prometheus);
      }
      List<String> arguments = new ArrayList<>(List.of("--upstream=" + prometheus.url()));
      fleet.rules().forEach(file -> arguments.add(file.toString()));
      fleet.dashboards().forEach(dashboard -> arguments.add(dashboard.file().toString()));
      Table costs =
          new Table(
              "following: %,d series, %s hours"
                  .formatted(sender.activeSeries(), figure(size.hours())),
              "Figure",
              "Value");
      List<Round> rounds = new ArrayList<>();
      double followed;
      try (ServerProcess asap = new ServerProcess(Program.ASAP, arguments, "", options)) {
        backfill(asap, prometheus, costs);
        tick(fleet, sender, prometheus, asap, history, 0, new ArrayList<>());
        String audit = "asap_upstream_seconds_total{purpose=\"audit\"}";
        double audited = asap.metric(audit);
        Duration cpu = prometheus.cpu();
        Duration own = asap.cpu();
        double delay = 0;
        for (int tick = 1; tick <= size.ticks(); tick++) {
          delay =
              Math.max(
                  delay,
                  tick(fleet, sender, prometheus, asap, history, tick % 2 * POLLED_MILLIS, rounds));
        }
        followed = (double) prometheus.cpu().minus(cpu).toMillis() / size.ticks();
        costs.row(
            "ASAP's CPU for a tick, ms",
            figure((double) asap.cpu().minus(own).toMillis() / size.ticks()));
        costs.row("Longest until ASAP had a scrape that nobody asked for, s", figure(delay));
        costs.row(
            "Time that audits took in Prometheus, ms a tick",
            figure(1000 * (asap.metric(audit) - audited) / size.ticks()));
        costs.row("Audits", figure(asap.metric("asap_audits_total{outcome=\"equal\"}")));
        costs.row(
            "Audits that found a difference",
            figure(asap.metric("asap_audits_total{outcome=\"different\"}")));
        costs.row("ASAP's memory", Table.mebibytes((double) asap.anonymousBytes()));
      }
      compare(rounds, sender, prometheus, followed, size.ticks());
    }
  }

  private static void scrape(Sender sender, ServerProcess prometheus) throws IOException {
    for (byte[] request : sender.next()) {
      prometheus.connection().write(request);
    }
  }

  private static void backfill(ServerProcess asap, ServerProcess prometheus, Table costs)
      throws IOException, InterruptedException {
    Duration cpu = prometheus.cpu();
    Stopwatch watch = Stopwatch.createStarted();
    do {
      Thread.sleep(200);
    } while (asap.metric("asap_backfill_pending_seconds") > 0);
    costs.row("First backfill, s", figure(watch.elapsed().toMillis() / 1e3));
    costs.row("Prometheus's CPU for it, s", figure(prometheus.cpu().minus(cpu).toMillis() / 1e3));
    costs.row("Series followed", figure(asap.metric("asap_active_series")));
  }

  /** Asks a while after a scrape, and returns in how many seconds ASAP had that by itself. */
  private static double tick(
      Fleet fleet,
      Sender sender,
      ServerProcess prometheus,
      ServerProcess asap,
      long history,
      long waitMillis,
      List<Round> rounds)
      throws IOException, InterruptedException {
    Stopwatch tick = Stopwatch.createStarted();
    scrape(sender, prometheus);
    long stored = tick.elapsed().toMillis();
    double taken = asap.metric("asap_samples_total{outcome=\"taken\"}");
    double delay = 0;
    while (tick.elapsed().toMillis() < stored + waitMillis) {
      Thread.sleep(250);
      double now = asap.metric("asap_samples_total{outcome=\"taken\"}");
      delay = now > taken ? (tick.elapsed().toMillis() - stored) / 1e3 : delay;
      taken = now;
    }
    List<ClusterQuery> panels = new ArrayList<>();
    for (Dashboard dashboard : fleet.dashboards()) {
      panels.addAll(dashboard.requests(sender.time(), history));
    }
    String when = waitMillis == 0 ? ", at once after a scrape" : ", once ASAP has read the scrape";
    rounds.add(ask("Dashboards" + when, panels, asap));
    rounds.add(ask("Rules" + when, new Ruler(fleet.rules()).requests(sender.time()), asap));
    Thread.sleep(Math.max(0, Sender.INTERVAL_MILLIS - tick.elapsed().toMillis()));
    return delay;
  }

  private static Round ask(String title, List<ClusterQuery> requests, ServerProcess server)
      throws IOException {
    List<Reply> replies = new ArrayList<>();
    double reads = server.metric(READS);
    Stopwatch watch = Stopwatch.createStarted();
    for (ClusterQuery request : requests) {
      replies.add(server.connection().post(request.route(), request.form()));
    }
    double millis = watch.elapsed().toNanos() / 1e6;
    return new Round(title, requests, replies, millis, server.metric(READS) - reads);
  }

  private static void compare(
      List<Round> rounds, Sender sender, ServerProcess prometheus, double followed, int ticks)
      throws IOException, InterruptedException {
    Duration cpu = prometheus.settle();
    ListMultimap<String, Double> through = LinkedListMultimap.create();
    ListMultimap<String, Double> direct = LinkedListMultimap.create();
    List<String> wrong = new ArrayList<>();
    for (Round round : rounds) {
      Round truth = ask(round.title, round.requests, prometheus);
      through.put(round.title, round.millis);
      direct.put(round.title, truth.millis);
      for (int i = 0; i < round.requests.size(); i++) {
        if (!Replies.agree(round.replies.get(i).body(), truth.replies.get(i).body())) {
          wrong.add(round.requests.get(i).query());
        }
      }
    }
    for (int tick = 0; tick < ticks; tick++) {
      scrape(sender, prometheus);
    }
    double alone = (double) prometheus.settle().minus(cpu).toMillis() / ticks;

    Table table =
        new Table(
            "following: through ASAP, and directly",
            "Figure, ms",
            "Through ASAP",
            "Directly",
            "Ratio",
            "Reads meanwhile");
    for (String title : ImmutableSortedSet.copyOf(through.keySet())) {
      double ours = Quantiles.median().compute(through.get(title));
      double theirs = Quantiles.median().compute(direct.get(title));
      table.row(
          title,
          figure(ours),
          figure(theirs),
          times(theirs / ours),
          figure(
              rounds.stream()
                  .filter(round -> round.title.equals(title))
                  .mapToDouble(Round::reads)
                  .average()
                  .orElseThrow()));
    }
    table.row(
        "Prometheus's CPU for a tick",
        figure(followed),
        figure(alone),
        times(alone / followed),
        "");
    System.out.println(
        "\nPaths: "
            + rounds.stream()
                .flatMap(round -> round.replies.stream())
                .collect(groupingBy(Reply::path, counting())));
    checkState(
        wrong.isEmpty(),
        "%s answers differ from Prometheus's, such as %s",
        wrong.size(),
        wrong.stream().findFirst());
  }
}
