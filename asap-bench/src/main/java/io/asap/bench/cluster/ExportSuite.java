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
import io.asap.cli.Main;
import io.asap.input.FilePatterns;
import io.asap.input.Yaml;
import io.asap.input.YamlValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.util.Util;

/**
 * Prometheus's CPU for the Kubernetes cluster's rules and dashboards, as they are and as exported.
 * One server holds the samples and all recorded series, and each tick is asked in each way.
 */
public final class ExportSuite implements Suite {
  private static final List<Double> MEASURED_ERRORS = List.of(0.0, 0.05, 0.2);
  private static final List<String> PARTS =
      List.of(
          "The new rules", "The rule files", "The open dashboards", "A new value of a variable");

  /** A ruler's ticks lie on no step of a graph. */
  private static final long TICK_LEAD_MILLIS = 2;

  /** An export measures at the server's present, so the samples reach this far past its start. */
  private static final long EXPORT_MILLIS = 600_000;

  private record Added(String metric, String query, long intervalMillis) {}

  /** One set of files, and what was measured of it. */
  private static final class Variant {
    final UnaryOperator<Path> copyOf;
    final double allowedError;
    final List<Added> added = new ArrayList<>();
    final double[] cpuMillis = new double[PARTS.size()];
    final List<Double> errors = new ArrayList<>();

    Variant(UnaryOperator<Path> copyOf, double allowedError) {
      this.copyOf = copyOf;
      this.allowedError = allowedError;
    }
  }

  @Override
  public void run(Options options) throws IOException, InterruptedException {
    if (options.corpus().isEmpty()) {
      System.err.println("export: the suite is skipped, as it needs --corpus");
      return;
    }
    Size size = options.size();
    Fleet fleet = new Kubernetes(options.corpus().get().toAbsolutePath(), size.scale());
    long loading = Duration.ofMinutes(Math.round(5 * size.scale() * size.hours())).toMillis();
    long start =
        Instant.now()
            .plusMillis(loading + EXPORT_MILLIS - Race.historyMillis(size))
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
      List<Variant> variants = Lists.newArrayList(new Variant(file -> file, 0));
      for (double allowed : MEASURED_ERRORS) {
        while (sender.time() < System.currentTimeMillis() + EXPORT_MILLIS) {
          scrape(sender, server);
        }
        Path folder = options.scratch().resolve("export" + variants.size());
        variants.add(export(fleet, server, folder, allowed));
      }
      double hours = (sender.time() - start) / 3.6e6;
      RuleRecorder recorder = new RuleRecorder(server);
      server.settle();
      for (Added rule : variants.stream().flatMap(it -> it.added.stream()).distinct().toList()) {
        long interval = rule.intervalMillis;
        recorder.record(
            rule.metric,
            rule.query,
            (start / interval + 1) * interval - TICK_LEAD_MILLIS,
            sender.time() - TICK_LEAD_MILLIS,
            interval);
      }
      double scrapeMillis = 0;
      for (int tick = 0; tick < size.ticks(); tick++) {
        Duration before = server.settle();
        scrape(sender, server);
        scrapeMillis += server.cpu().minus(before).toNanos() / 1e6;
        Dashboard browsed = fleet.browsed().get(tick % fleet.browsed().size());
        List<byte[]> expected =
            tick(variants.get(0), fleet, browsed, server, recorder, sender.time(), size);
        for (Variant variant : Util.skip(variants)) {
          List<byte[]> replies =
              tick(variant, fleet, browsed, server, recorder, sender.time(), size);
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
    }
  }

  private static void scrape(Sender sender, ServerProcess server) throws IOException {
    for (byte[] request : sender.next()) {
      server.connection().write(request);
    }
  }

  /** The export is told the values that all open dashboards have, as if they were saved so. */
  private static Variant export(Fleet fleet, ServerProcess server, Path folder, double allowedError)
      throws IOException {
    List<String> command =
        Lists.newArrayList(
            "export",
            "--to=prometheus",
            "--output=" + folder,
            "--statistics-from=" + server.url(),
            "--every=30s",
            "--var=__scrape_interval=30s");
    if (allowedError > 0) {
      command.add("--measured-error=" + allowedError);
    }
    fleet.rules().forEach(file -> command.add(file.toString()));
    fleet.dashboards().forEach(dashboard -> command.add(dashboard.file().toString()));
    for (Map.Entry<String, String> value : fleet.dashboards().get(0).chosen().entrySet()) {
      if (!value.getValue().equals(".*")
          && fleet.dashboards().stream().allMatch(it -> it.chosen().entrySet().contains(value))) {
        command.add("--var=" + value.getKey() + "=" + value.getValue());
      }
    }
    checkState(Main.run(command, System.err, System.err) == 0, "the export failed");
    Map<Path, Path> copies = new HashMap<>();
    FilePatterns.filesOf(folder).forEach(file -> copies.put(file.getFileName(), file));
    Variant variant =
        new Variant(file -> copies.getOrDefault(file.getFileName(), file), allowedError);
    Path rules = folder.resolve("asap.rules.yaml");
    for (YamlValue group :
        Yaml.parse(rules, Files.readString(rules)).get(0).child("groups").items()) {
      for (YamlValue rule : group.child("rules").items()) {
        rule.get("record")
            .ifPresent(
                name ->
                    variant.added.add(
                        new Added(
                            name.text(),
                            rule.require("expr").text(),
                            group.require("interval").millis())));
      }
    }
    return variant;
  }

  /** Returns the replies to the original files' rules and graphs, which are due at a tick. */
  private static List<byte[]> tick(
      Variant variant,
      Fleet fleet,
      Dashboard browsed,
      ServerProcess server,
      RuleRecorder recorder,
      long now,
      Size size)
      throws IOException {
    List<byte[]> replies = new ArrayList<>();
    for (int part = 0; part < PARTS.size(); part++) {
      Duration before = server.cpu();
      if (part == 0) {
        for (Added rule : variant.added) {
          if (now % rule.intervalMillis == 0) {
            recorder.record(
                rule.metric,
                rule.query,
                now - TICK_LEAD_MILLIS,
                now - TICK_LEAD_MILLIS,
                rule.intervalMillis);
          }
        }
      } else if (part == 1) {
        for (Ruler.Rule rule :
            new Ruler(Lists.transform(fleet.rules(), variant.copyOf::apply)).rules()) {
          long time = now - rule.offsetMillis();
          if (rule.name().startsWith("asap:")) {
            recorder.record(rule.name(), rule.query(), time, time, Sender.INTERVAL_MILLIS);
          } else {
            replies.add(ask(server, ClusterQuery.instant(rule.query(), time)));
          }
        }
      } else {
        for (Dashboard original : part == 2 ? fleet.dashboards() : List.of(browsed)) {
          for (ClusterQuery request :
              new Dashboard(variant.copyOf.apply(original.file()), original.chosen())
                  .requests(now, Race.historyMillis(size))) {
            byte[] reply = ask(server, request);
            if (request.route().endsWith("range")) {
              replies.add(reply);
            }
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
    List<String> heads = Lists.newArrayList("Prometheus's CPU for a tick, ms", "Originals");
    MEASURED_ERRORS.forEach(
        it -> heads.add(it == 0 ? "Exported" : "`--measured-error " + it + "`"));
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
                it.errors.stream().filter(error -> !(error <= it.allowedError)).count()));
    row.accept(
        "The largest relative error",
        it ->
            String.format(
                Locale.ROOT,
                "%.3f",
                it.errors.stream().mapToDouble(error -> error).max().orElse(0)));
  }
}
