package io.asap.export.prometheus;

import com.google.common.collect.Sets;
import io.asap.export.prometheus.query.Promql;
import io.asap.memo.Demands;
import io.asap.plan.CostModel;
import io.asap.rel.ResultKind;
import io.asap.rel.TimeRange;
import io.asap.selection.Problem;
import io.asap.series.LabelMatcher;
import io.asap.time.Schedule;
import io.asap.trait.Traits;
import io.asap.workload.EventTable;
import io.asap.workload.Workload;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.TableScan;

/**
 * Prometheus's costs, in cores: series looked up, samples read, series stored and rules evaluated.
 * It keeps nothing between requests, so each pays for all of its steps. The constants are round
 * figures in nanoseconds, of which only the ratios matter.
 */
final class PrometheusCosts implements CostModel, CostModel.Prices {
  private static final double PER_SERIES_SELECTED = 6000;
  private static final double PER_SAMPLE_DECODED = 30;
  private static final double PER_SERIES_AND_STEP = 100;
  private static final double PER_SAMPLE_IN_WINDOW = 8;
  private static final double PER_SERIES_GROUPED = 300;
  private static final double PER_SERIES_MATCHED = 400;
  private static final double PER_SERIES_MAPPED = 30;
  private static final double PER_RULE_EVALUATION = 150_000;
  private static final double PER_SAMPLE_RECORDED = 3000;

  /** A series in the head takes about 4 KiB, and memory is priced at 0.11 core per GiB. */
  private static final double CORES_PER_SERIES_STORED = 4096 * 0.11 / (1 << 30);

  private static final double NANOS_PER_SECOND = 1e9;

  private final SeriesCounts counts;

  PrometheusCosts(SeriesCounts counts) {
    this.counts = counts;
  }

  /** Returns how many steps one request has. */
  static double steps(Schedule schedule) {
    return schedule.isOnce()
        ? 1
        : Math.floor((double) schedule.historyMillis() / schedule.intervalMillis()) + 1;
  }

  @Override
  public Prices prices(Workload workload) {
    return this;
  }

  @Override
  public Problem.Price of(RelNode rel) {
    Schedule schedule = Traits.of(rel).schedule();
    if (rel instanceof TableScan scan) {
      return new Problem.Price(
          EventTable.of(scan)
              .flatMap(table -> counts.rule(table.name()))
              .filter(RecordingRule::isNew)
              .map(this::ofRule)
              .orElse(0.0),
          0);
    }
    Optional<RecordingRule> derived =
        rel instanceof Filter filter
            ? counts.derived(LabelMatcher.in(filter.getCondition()))
            : Optional.empty();
    if (derived.isPresent()) {
      return new Problem.Price(ofRule(derived.get()), 0);
    }
    return schedule == null ? Problem.Price.FREE : new Problem.Price(own(rel, schedule), 0);
  }

  double ofRule(RecordingRule rule) {
    Schedule ticks = Schedule.every(rule.home().intervalMillis());
    double series = counts.of(rule);
    return ofQuery(Promql.algebra(rule.expression()), ticks)
        + (PER_RULE_EVALUATION + series * PER_SAMPLE_RECORDED)
            * ticks.perSecond()
            / NANOS_PER_SECOND
        + series * CORES_PER_SERIES_STORED;
  }

  /** Returns the cost of a whole query, without the rules that it reads. */
  double ofQuery(RelNode query, Schedule schedule) {
    return total(query, schedule, Sets.newIdentityHashSet());
  }

  private double total(RelNode rel, Schedule schedule, Set<RelNode> seen) {
    if (!seen.add(rel) || !ResultKind.of(rel).isScheduled()) {
      return 0;
    }
    Schedule below = Demands.inputSchedule(rel, schedule);
    return own(rel, schedule)
        + rel.getInputs().stream().mapToDouble(input -> total(input, below, seen)).sum();
  }

  private double own(RelNode rel, Schedule schedule) {
    double perStep;
    if (rel instanceof TimeRange range) {
      double scrape = counts.scrapeMillis(Promql.selector(rel).metric());
      double window = range.slice().span().rangeMillis() / scrape;
      double history = Math.min(schedule.historyMillis(), Duration.ofDays(365).toMillis()) / scrape;
      double perRequest = PER_SERIES_SELECTED + (window + history) * PER_SAMPLE_DECODED;
      perStep =
          counts.of(rel)
              * (perRequest / steps(schedule)
                  + PER_SERIES_AND_STEP
                  + window * PER_SAMPLE_IN_WINDOW);
    } else {
      double perSeries =
          rel instanceof Join
              ? PER_SERIES_MATCHED
              : Promql.combinesSeries(rel) ? PER_SERIES_GROUPED : PER_SERIES_MAPPED;
      perStep = perSeries * rel.getInputs().stream().mapToDouble(counts::of).sum();
    }
    return perStep * schedule.perSecond() / NANOS_PER_SECOND;
  }

  @Override
  public double ofReading(RelNode producer, RelNode consumer) {
    return 0;
  }

  /** Prometheus holds its samples whatever reads them. */
  @Override
  public Problem.Price perMilliHeld(RelNode holder) {
    return Problem.Price.FREE;
  }

  @Override
  public long paidMillis(RelNode holder, long reachMillis) {
    return 0;
  }
}
