package io.asap.bench.cluster;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.math.Quantiles;
import io.asap.bench.Suite;
import io.asap.bench.promql.Connection.Reply;
import io.asap.bench.promql.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * One server's run: the history, then ticks of a scrape and its requests, then a crash. After the
 * restart it is asked the last tick's requests again, so that the check finds any loss.
 */
final class Race {
  /** What is measured. Less is better in each. */
  enum Figure {
    DASHBOARDS("Refresh of the open dashboards, ms"),
    RULES("All rules, ms"),
    BROWSING("A dashboard with a new value of a variable, ms"),
    FIRST_DASHBOARDS("First refresh, ms"),
    TICK_CPU("CPU for a scrape and all its requests, ms"),
    INGEST_CPU("CPU to load the history, µs a sample"),
    MEMORY("Memory, MiB"),
    DISK("Disk, MiB"),
    START("First start, s"),
    RESTART("Restart after `kill -9`, s");

    final String title;

    Figure(String title) {
      this.title = title;
    }
  }

  /**
   * A request and its reply.
   *
   * @param part the figure whose requests it is among
   * @param body a file, since all replies together can outgrow the heap
   */
  record Exchange(Figure part, ClusterQuery request, boolean succeeded, String path, Path body) {}

  /**
   * What a run found.
   *
   * @param series how many were active at the end
   * @param ticks the exchanges of all ticks, in order
   * @param restarted those after the restart
   */
  record Result(
      int series, Map<Figure, Double> figures, List<Exchange> ticks, List<Exchange> restarted) {}

  private static final double MIB = 1 << 20;

  private final Fleet fleet;
  private final ServerProcess server;
  private final Sender sender;
  private final Ruler ruler;
  private final Suite.Size size;
  private final Path replies;
  private final Map<Figure, Double> figures = new EnumMap<>(Figure.class);
  private final ListMultimap<Figure, Double> tickMillis = ArrayListMultimap.create();

  Race(Fleet fleet, ServerProcess server, long start, Suite.Options options) throws IOException {
    this.fleet = fleet;
    this.server = server;
    this.sender = new Sender(fleet, start);
    this.ruler = new Ruler(fleet.rules());
    this.size = options.size();
    this.replies = Files.createTempDirectory(options.scratch(), "replies");
  }

  static long historyMillis(Suite.Size size) {
    return Math.round(size.hours() * 60) * 60_000;
  }

  Result run() throws IOException, InterruptedException {
    Duration ready = server.cpu();
    for (long end = sender.time() + historyMillis(size); sender.time() < end; ) {
      scrape();
    }
    server.flush();
    figures.put(Figure.INGEST_CPU, 1000 * millis(server.settle().minus(ready)) / sender.samples());

    List<Exchange> ticks = new ArrayList<>(tick(0));
    figures.put(Figure.FIRST_DASHBOARDS, tickMillis.get(Figure.DASHBOARDS).get(0));
    tickMillis.clear();
    Duration warm = server.cpu();
    for (int tick = 1; tick <= size.ticks(); tick++) {
      ticks.addAll(tick(tick));
    }
    figures.put(Figure.TICK_CPU, millis(server.cpu().minus(warm)) / size.ticks());
    tickMillis.asMap().forEach((part, all) -> figures.put(part, Quantiles.median().compute(all)));

    figures.put(Figure.MEMORY, server.anonymousBytes() / MIB);
    // VictoriaMetrics holds its newest samples in memory alone for some seconds.
    Thread.sleep(Sender.INTERVAL_MILLIS / 2);
    figures.put(Figure.DISK, server.kill() / MIB);
    figures.put(Figure.START, millis(server.firstStart()) / 1000);
    figures.put(Figure.RESTART, millis(server.restart()) / 1000);
    return new Result(sender.activeSeries(), figures, ticks, askAll(size.ticks()));
  }

  private void scrape() throws IOException {
    for (byte[] request : sender.next()) {
      server.connection().write(request);
    }
  }

  /** It ends when the server is idle, so work that is put off counts as well. */
  private List<Exchange> tick(int tick) throws IOException, InterruptedException {
    scrape();
    server.flush();
    List<Exchange> exchanges = askAll(tick);
    server.settle();
    return exchanges;
  }

  private List<Exchange> askAll(int tick) throws IOException {
    List<Exchange> exchanges = new ArrayList<>(ask(Figure.RULES, ruler.requests(sender.time())));
    exchanges.addAll(ask(Figure.DASHBOARDS, refresh(fleet.dashboards())));
    exchanges.addAll(ask(Figure.BROWSING, refresh(List.of(fleet.browsed().get(tick)))));
    return exchanges;
  }

  private List<ClusterQuery> refresh(List<Dashboard> dashboards) throws IOException {
    List<ClusterQuery> requests = new ArrayList<>();
    for (Dashboard dashboard : dashboards) {
      requests.addAll(dashboard.requests(sender.time(), historyMillis(size)));
    }
    return requests;
  }

  private List<Exchange> ask(Figure part, List<ClusterQuery> requests) throws IOException {
    List<Reply> answers = new ArrayList<>();
    Stopwatch watch = Stopwatch.createStarted();
    for (ClusterQuery request : requests) {
      answers.add(server.connection().post(request.route(), request.form()));
    }
    tickMillis.put(part, millis(watch.elapsed()));
    List<Exchange> exchanges = new ArrayList<>();
    for (int i = 0; i < requests.size(); i++) {
      Reply reply = answers.get(i);
      Path body = Files.write(Files.createTempFile(replies, "", ".json"), reply.body());
      exchanges.add(new Exchange(part, requests.get(i), reply.succeeded(), reply.path(), body));
    }
    return exchanges;
  }

  private static double millis(Duration duration) {
    return duration.toNanos() / 1e6;
  }
}
