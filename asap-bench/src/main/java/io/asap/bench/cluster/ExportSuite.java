package io.asap.bench.cluster;

import static com.google.common.base.Preconditions.checkState;
import static io.asap.bench.Table.figure;
import static io.asap.bench.Table.times;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import io.asap.bench.Suite;
import io.asap.bench.Table;
import io.asap.bench.promql.Replies;
import io.asap.bench.promql.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.util.Util;
import org.rocksdb.Options;

/**
 * Prometheus's CPU for the Kubernetes cluster's rules and dashboards, as they are and as exported.
 * One server holds the samples and all recorded series. First each tick is replayed through the API
 * in each way, so that answers can be compared. Then come the {@link LiveRuns}.
 */
public final class ExportSuite implements Suite {
  private static final List<Double> MEASURED_ERRORS = List.of(0.0, 0.05, 0.2);
  private static final List<String> PARTS =
      List.of(
          "The new rules", "The rule files", "The open dashboards", "A new value of a variable");

  /** One set of files, and what was measured of it. */
  private static final class Variant {
    final ExportedFiles files;
    final double[] cpuMillis = new double[PARTS.size()];
    final List<Double> errors = new ArrayList<>();

    Variant(ExportedFiles files) {
      this.files = files;
    }
  }

  @Override
  public void run(Options options) throws IOException, InterruptedException, ExecutionException {
    if (options.corpus().isEmpty()) {
      System.err.println("export: the suite is skipped, as it needs --corpus");
      return;
    }
    Size size = options.size();
    Fleet fleet = new Kubernetes(options.corpus().get().toAbsolutePath(), size.scale());
    long loading = Duration.ofMinutes(Math.round(5 * size.scale() * size.hours())).toMillis();
    long start =
        Instant.now()
            .plusMillis(loading - Race.historyMillis(size))
            .truncatedTo(ChronoUnit.MINUTES)
            .toEpochMilli();
    // The head takes samples of half this age, so the rules' history can be written after the rest.
    List<String> flags =
        List.of("--storage.tsdb.min-block-duration=1d", "--storage.tsdb.max-block-duration=1d");
    try (ServerProcess server =
        new ServerProcess(ServerProcess.Program.PROMETHEUS, flags, "", options)) {
      Sender sender = new Sender(fleet, start);
      while (sender.time() < start + Race.historyMillis(size)) {
        scrape(sender, server);
      }
      List<Variant> variants = Lists.newArrayList(new Variant(ExportedFiles.originals(fleet)));
      // An export asks which rules the server has. The replay evaluates them, so they may rest.
      server.reconfigure(
          "global: {evaluation_interval: 100y}\n" + variants.get(0).files.configuration());
      for (double allowed : MEASURED_ERRORS) {
        Path folder = options.scratch().resolve("export" + variants.size());
        keepUp(sender, server);
        FutureTask<ExportedFiles> export =
            new FutureTask<>(() -> ExportedFiles.export(fleet, server, folder, allowed));
        new Thread(export).start();
        while (!export.isDone()) {
          keepUp(sender, server);
          Thread.sleep(500);
        }
        variants.add(new Variant(export.get()));
      }
      server.reconfigure("");
      double hours = (sender.time() - start) / 3.6e6;
      RuleRecorder recorder = new RuleRecorder(server);
      server.settle();
      // Every set of files stores these alike, so that is timed for none.
      Set<Ruler.Rule> read = new LinkedHashSet<>();
      for (Variant variant : variants) {
        variant.files.record(recorder, start, sender.time());
        read.addAll(variant.files.newlyRead());
      }
      for (long time = start + Sender.INTERVAL_MILLIS;
          time <= sender.time();
          time += Sender.INTERVAL_MILLIS) {
        record(read, recorder, time);
      }
      double scrapeMillis = 0;
      for (int tick = 0; tick < size.ticks(); tick++) {
        Duration before = server.settle();
        scrape(sender, server);
        scrapeMillis += server.cpu().minus(before).toNanos() / 1e6;
        record(read, recorder, sender.time());
        Dashboard browsed = fleet.browsed().get(tick % fleet.browsed().size());
        List<byte[]> expected =
            tick(variants.get(0), browsed, server, recorder, sender.time(), size);
        for (Variant variant : Util.skip(variants)) {
          List<byte[]> replies = tick(variant, browsed, server, recorder, sender.time(), size);
          for (int i = 0; i < expected.size(); i++) {
            variant.errors.add(error(replies.get(i), expected.get(i)));
          }
        }
      }
      print(
          "export: %,d series, %s hours, %d ticks"
              .formatted(sender.activeSeries(), figure(hours), size.ticks()),
          variants,
          scrapeMillis,
          size.ticks());
      checkState(
          Collections.max(variants.get(1).errors) == 0,
          "export: an exact rewrite differs from its original");
      if (!options.quick()) {
        long recorded = sender.time();
        keepUp(sender, server);
        new LiveRuns(server, sender, Race.historyMillis(size))
            .run(Lists.transform(variants, it -> it.files), recorder, recorded);
      }
    }
  }

  private static void scrape(Sender sender, ServerProcess server) throws IOException {
    for (byte[] request : sender.next()) {
      server.connection().write(request);
    }
  }

  private static void record(Set<Ruler.Rule> rules, RuleRecorder recorder, long now)
      throws IOException {
    for (Ruler.Rule rule : rules) {
      long time = now - rule.offsetMillis();
      recorder.record(rule.name(), rule.query(), time, time, Sender.INTERVAL_MILLIS);
    }
  }

  /** An export measures at the server's present, so that must have samples. */
  private static void keepUp(Sender sender, ServerProcess server) throws IOException {
    while (sender.time() < System.currentTimeMillis()) {
      scrape(sender, server);
    }
  }

  /** Returns the replies to the original files' rules and graphs, which are due at a tick. */
  private static List<byte[]> tick(
      Variant variant,
      Dashboard browsed,
      ServerProcess server,
      RuleRecorder recorder,
      long now,
      Size size)
      throws IOException {
    ExportedFiles files = variant.files;
    List<byte[]> replies = new ArrayList<>();
    for (int part = 0; part < PARTS.size(); part++) {
      Duration before = server.cpu();
      if (part == 0) {
        files.record(recorder, now - Sender.INTERVAL_MILLIS, now);
      } else if (part == 1) {
        for (Ruler.Rule rule : new Ruler(files.ruleFiles()).rules()) {
          if (rule.name().startsWith("asap:")) {
            record(Set.of(rule), recorder, now);
          } else {
            replies.add(ask(server, ClusterQuery.instant(rule.query(), now - rule.offsetMillis())));
          }
        }
      } else {
        List<Dashboard> shown = part == 2 ? files.fleet().dashboards() : List.of(browsed);
        for (ClusterQuery request : files.requests(shown, now, Race.historyMillis(size))) {
          byte[] reply = ask(server, request);
          if (request.route().endsWith("range")) {
            replies.add(reply);
          }
        }
      }
      variant.cpuMillis[part] += server.cpu().minus(before).toNanos() / 1e6;
    }
    return replies;
  }

  private static byte[] ask(ServerProcess server, ClusterQuery request) throws IOException {
    return server.connection().post(request.route(), request.form()).body();
  }

  /** Returns the largest relative error of a value; infinite if the series or times differ. */
  private static double error(byte[] actual, byte[] expected) throws IOException {
    if (Replies.agree(actual, expected)) {
      return 0;
    }
    Map<List<Object>, Double> given = points(actual);
    Map<List<Object>, Double> wanted = points(expected);
    return given.keySet().equals(wanted.keySet())
        ? wanted.entrySet().stream()
            .filter(it -> !it.getValue().equals(given.get(it.getKey())))
            .mapToDouble(it -> Math.abs(requireNonNull(given.get(it.getKey())) / it.getValue() - 1))
            .max()
            .orElse(0)
        : Double.POSITIVE_INFINITY;
  }

  private static Map<List<Object>, Double> points(byte[] reply) throws IOException {
    Map<List<Object>, Double> points = new HashMap<>();
    for (JsonNode series : new ObjectMapper().readTree(reply).at("/data/result")) {
      RuleRecorder.points(series)
          .forEach((time, value) -> points.put(List.of(series.path("metric"), time), value));
    }
    return points;
  }

  private static void print(String title, List<Variant> variants, double scrapeMillis, int ticks) {
    List<String> heads = Lists.newArrayList("Prometheus's CPU for a tick, ms");
    variants.forEach(it -> heads.add(it.files.title()));
    Table table = new Table(title, heads.toArray(String[]::new));
    BiConsumer<String, Function<Variant, String>> row =
        (name, cell) ->
            table.row(
                Stream.concat(Stream.of(name), variants.stream().map(cell)).toArray(String[]::new));
    ToDoubleFunction<Variant> queries = it -> DoubleStream.of(it.cpuMillis).sum();
    Variant originals = variants.get(0);
    row.accept("The scrape", it -> figure(scrapeMillis / ticks));
    IntStream.range(0, PARTS.size())
        .forEach(part -> row.accept(PARTS.get(part), it -> figure(it.cpuMillis[part] / ticks)));
    row.accept("All", it -> figure((scrapeMillis + queries.applyAsDouble(it)) / ticks));
    row.accept(
        "The originals over it",
        it ->
            times(
                (scrapeMillis + queries.applyAsDouble(originals))
                    / (scrapeMillis + queries.applyAsDouble(it))));
    row.accept(
        "The same without the scrape",
        it -> times(queries.applyAsDouble(originals) / queries.applyAsDouble(it)));
    row.accept("Replies compared", it -> String.valueOf(it.errors.size()));
    row.accept(
        "Those that differ",
        it -> String.valueOf(it.errors.stream().filter(error -> error != 0).count()));
    row.accept(
        "By more than was allowed",
        it ->
            String.valueOf(
                it.errors.stream().filter(error -> !(error <= it.files.allowedError())).count()));
    row.accept(
        "The largest relative error",
        it ->
            String.format(
                Locale.ROOT,
                "%.3f",
                it.errors.stream().mapToDouble(error -> error).max().orElse(0)));
  }
}
