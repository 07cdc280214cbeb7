package io.asap.bench.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static io.asap.bench.Table.figure;
import static io.asap.bench.Table.times;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.asap.bench.Suite;
import io.asap.bench.Table;
import io.asap.bench.cluster.Race.Exchange;
import io.asap.bench.cluster.Race.Figure;
import io.asap.bench.cluster.Race.Result;
import io.asap.bench.promql.Replies;
import io.asap.bench.promql.ServerProcess;
import io.asap.bench.promql.ServerProcess.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Runs each server alone on each fleet, and checks ASAP's answers against Prometheus's. ASAP gets
 * the rule files and dashboards, and no settings.
 */
public final class ClusterSuite implements Suite {
  @Override
  public void run(Options options) throws IOException, InterruptedException {
    if (options.corpus().isEmpty()) {
      System.err.println("cluster: the suite is skipped, as it needs --corpus");
      return;
    }
    Path corpus = options.corpus().get().toAbsolutePath();
    if (options.includes("kubernetes")) {
      compare("kubernetes", new Kubernetes(corpus, options.size().scale()), options);
    }
    if (options.includes("hosts")) {
      compare("hosts", new Hosts(corpus, options.size().scale()), options);
    }
  }

  private static void compare(String name, Fleet fleet, Options options)
      throws IOException, InterruptedException {
    Size size = options.size();
    checkArgument(
        size.ticks() < fleet.browsed().size(),
        "%s has new values of a variable for %s ticks; lower --ticks or raise --scale",
        name,
        fleet.browsed().size() - 1);
    // The run lies in the past, so no sample is ahead of the clock.
    long start =
        Instant.now()
            .minusMillis(Race.historyMillis(size) + (size.ticks() + 20) * Sender.INTERVAL_MILLIS)
            .truncatedTo(ChronoUnit.HOURS)
            .toEpochMilli();
    Result asap = race(name, Program.ASAP, fleet, start, options);
    Result victoria = race(name, Program.VICTORIA_METRICS, fleet, start, options);
    Result prometheus = race(name, Program.PROMETHEUS, fleet, start, options);
    printFigures(
        "%s: %,d series, %s hours, %d ticks"
            .formatted(name, asap.series(), figure(size.hours()), size.ticks()),
        asap,
        victoria,
        prometheus);
    List<Exchange> wrong = differing(asap.ticks(), prometheus.ticks());
    List<Exchange> lost = differing(asap.restarted(), prometheus.restarted());
    printAnswers(name, asap, victoria, prometheus, wrong, lost);
    List<String> faults =
        Stream.concat(wrong.stream(), lost.stream())
            .map(exchange -> CharMatcher.whitespace().collapseFrom(exchange.request().query(), ' '))
            .distinct()
            .limit(10)
            .map(query -> Ascii.truncate(query, 300, "..."))
            .toList();
    checkState(
        faults.isEmpty(),
        "%s: answers differ from Prometheus's, such as those to\n%s",
        name,
        String.join("\n", faults));
  }

  private static Result race(String name, Program program, Fleet fleet, long start, Options options)
      throws IOException, InterruptedException {
    System.err.println(name + ": " + program.title);
    List<String> files =
        Stream.concat(fleet.rules().stream(), fleet.dashboards().stream().map(Dashboard::file))
            .map(Path::toString)
            .toList();
    try (ServerProcess server = new ServerProcess(program, files, "", options)) {
      return new Race(fleet, server, start, options).run();
    }
  }

  /** MetricsQL defines rate differently, so only ASAP's answers are judged. */
  private static List<Exchange> differing(List<Exchange> actual, List<Exchange> expected)
      throws IOException {
    List<Exchange> differing = new ArrayList<>();
    for (int i = 0; i < expected.size(); i++) {
      Exchange given = actual.get(i);
      Exchange wanted = expected.get(i);
      if (given.succeeded() != wanted.succeeded()
          || !Replies.agree(Files.readAllBytes(given.body()), Files.readAllBytes(wanted.body()))) {
        differing.add(given);
      }
    }
    return differing;
  }

  private static void printFigures(String title, Result asap, Result victoria, Result prometheus) {
    Table table =
        new Table(
            title,
            "Figure",
            "ASAP",
            "VictoriaMetrics",
            "Prometheus",
            "VictoriaMetrics over ASAP",
            "Prometheus over ASAP");
    for (Figure figure : Figure.values()) {
      double ours = requireNonNull(asap.figures().get(figure));
      double first = requireNonNull(victoria.figures().get(figure));
      double second = requireNonNull(prometheus.figures().get(figure));
      table.row(
          figure.title,
          figure(ours),
          figure(first),
          figure(second),
          times(first / ours),
          times(second / ours));
    }
  }

  private static void printAnswers(
      String name,
      Result asap,
      Result victoria,
      Result prometheus,
      List<Exchange> wrong,
      List<Exchange> lost)
      throws IOException {
    Table table =
        new Table(name + ": requests of all ticks", "Requests", "Dashboards", "Rules", "Browsing");
    count(table, "Asked", asap.ticks(), exchange -> true);
    count(table, "Not empty in Prometheus", filled(prometheus), exchange -> true);
    count(table, "Not empty in VictoriaMetrics", filled(victoria), exchange -> true);
    count(table, "On ASAP's `plan` path", asap.ticks(), exchange -> exchange.path().equals("plan"));
    count(table, "Failed in ASAP", asap.ticks(), exchange -> !exchange.succeeded());
    count(table, "Failed in VictoriaMetrics", victoria.ticks(), exchange -> !exchange.succeeded());
    count(table, "Failed in Prometheus", prometheus.ticks(), exchange -> !exchange.succeeded());
    count(table, "ASAP differs from Prometheus", wrong, exchange -> true);
    count(table, "The same, for the last tick after the restart", lost, exchange -> true);
  }

  private static List<Exchange> filled(Result result) throws IOException {
    List<Exchange> filled = new ArrayList<>();
    for (Exchange exchange : result.ticks()) {
      if (exchange.succeeded() && !Replies.isEmpty(Files.readAllBytes(exchange.body()))) {
        filled.add(exchange);
      }
    }
    return filled;
  }

  private static void count(
      Table table, String title, List<Exchange> exchanges, Predicate<Exchange> counted) {
    Stream<String> counts =
        Stream.of(Figure.DASHBOARDS, Figure.RULES, Figure.BROWSING)
            .map(part -> exchanges.stream().filter(it -> it.part() == part).filter(counted).count())
            .map(String::valueOf);
    table.row(Stream.concat(Stream.of(title), counts).toArray(String[]::new));
  }
}
