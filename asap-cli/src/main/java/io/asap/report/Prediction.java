package io.asap.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Multimaps;
import io.asap.accuracy.Guarantee;
import io.asap.cost.Constant;
import io.asap.cost.CostConstants;
import io.asap.cost.SourceStatistics;
import io.asap.cost.SourceStatistics.Origin;
import io.asap.cost.Statistics;
import io.asap.plan.Plan;
import io.asap.series.MetricTable;
import io.asap.time.Durations;
import io.asap.workload.Deployment;
import io.asap.workload.EventTable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.calcite.rel.core.TableScan;

/** A plan and its baseline at the same prices, and what those prices rest on. */
public record Prediction(Plan plan, Plan baseline, Statistics statistics, CostConstants constants) {
  /** What a cost is multiplied by to give a latency score: the milliseconds in a minute. */
  public static final double SCORE_PER_COST = 60_000;

  public static final String BASELINE =
      "The baseline is ASAP with no plan and no cache: it computes each request exactly from raw rows,"
          + " which is how Prometheus and SQL databases work. It does not predict their speed.";

  private static final double GIBIBYTE = 1 << 30;
  private static final int SOURCES_NAMED = 3;

  /** Returns whether costs are a latency score. Otherwise they are cores. */
  public boolean isScore() {
    return plan.deployment().objective() == Deployment.Objective.LATENCY;
  }

  /** Returns the cost of the plan or of the baseline without its memory, unless it is a score. */
  public double cpu(Plan either) {
    return Math.max(0, either.cost() - either.bytes() * coresPerGib() / GIBIBYTE);
  }

  private double coresPerGib() {
    return constants.get(Constant.CORES_PER_GIB);
  }

  /** Returns a sentence that says what a cost is. */
  public String meaningOfCost() {
    return isScore()
        ? "The latency score is the milliseconds that answers take in each minute, plus a hundredth"
            + " of the cost of ingestion and memory."
        : "Cost is CPU, plus memory at %s cores for each GiB."
            .formatted(Guarantee.brief(coresPerGib()));
  }

  /** Returns the tables and metrics whose size nothing tells. */
  public Collection<String> guessed() {
    return sourcesByOrigin().getOrDefault(Origin.DEFAULT, List.of());
  }

  /** Returns a sentence for each origin of the statistics. That of the guessed ones comes first. */
  public List<String> statisticsNotes() {
    return new TreeMap<>(sourcesByOrigin())
        .descendingMap().entrySet().stream()
            .map(each -> note(each.getKey()).formatted(names(each.getValue())))
            .toList();
  }

  private Map<Origin, Collection<String>> sourcesByOrigin() {
    return Multimaps.index(sources(), source -> statistics.of(source).origin()).asMap();
  }

  /** Returns the tables and metrics that the queries read. */
  public Set<String> sources() {
    return baseline.eventScans().keySet();
  }

  public boolean isMetric(String source) {
    return isMetric(requireNonNull(baseline.eventScans().get(source)));
  }

  private static boolean isMetric(TableScan scan) {
    return EventTable.of(scan).orElse(null) instanceof MetricTable;
  }

  private String note(Origin origin) {
    return switch (origin) {
      case DECLARED ->
          "Statistics are declared for %s; what they leave out is profiled or guessed.";
      case PROFILED -> "Statistics are profiled from the data for %s.";
      case FETCHED -> "Statistics are read from the server for %s.";
      case ABSENT -> "The server has no series for %s.";
      case RECORDED -> "Statistics are predicted from recording rules for %s.";
      case DEFAULT -> "Statistics are guessed for %s, so the figures may be far off. " + guesses();
    };
  }

  private String guesses() {
    Map<String, TableScan> scans = baseline.eventScans();
    return guessed().stream()
        .map(source -> guessFor(requireNonNull(scans.get(source))))
        .distinct()
        .sorted()
        .collect(joining(" "));
  }

  private static String guessFor(TableScan scan) {
    return isMetric(scan)
        ? "A metric is taken to have %s series, each with a sample every %s."
            .formatted(
                Guarantee.brief(SourceStatistics.DEFAULT_SERIES),
                Durations.format(SourceStatistics.DEFAULT_SCRAPE_INTERVAL_MILLIS))
        : "A table is taken to get %s rows a second, with %s values in each column."
            .formatted(
                Guarantee.brief(SourceStatistics.DEFAULT.rowsPerSecond()),
                Guarantee.brief(SourceStatistics.DEFAULT_DISTINCT));
  }

  private String names(Collection<String> some) {
    return some.size() <= SOURCES_NAMED
        ? some.stream()
            .map(name -> name.equals(MetricTable.ALL.name()) ? "selectors with no name" : name)
            .collect(joining(", "))
        : "%d of the %d metrics and tables".formatted(some.size(), sources().size());
  }
}
