package io.asap.runtime.dataflow;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import io.asap.memo.Demands;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.rel.ResultKind;
import io.asap.rel.TimeRange;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.storage.MetricSource;
import io.asap.runtime.storage.Source;
import io.asap.runtime.storage.TableSource;
import io.asap.series.LabelMatcher;
import io.asap.time.Schedule;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** For how long the raw rows and the chains of a plan are held. */
final class PlanRetention {
  /** A range is held for at most this share of its length more than the plan needs. */
  private static final int SPARE_SHARE = 8;

  private final Plan plan;
  private final List<FlowNode> nodes;

  /** Per node, how much longer than the plan says its readers may ask for a time. */
  private final long[] slackMillis;

  /**
   * A kept result that reads beyond its own time is computed again as those rows arrive, so what
   * lies below it is held that much longer.
   */
  PlanRetention(Plan plan, List<FlowNode> nodes) {
    this.plan = plan;
    this.nodes = nodes;
    this.slackMillis = new long[nodes.size()];
    for (PlanNode node : Lists.reverse(plan.nodes())) {
      long below = slackMillis[node.id()];
      Schedule schedule = keptSchedule(node);
      if (schedule != null) {
        long keptMillis = TimeLimits.plus(schedule.historyMillis(), schedule.intervalMillis());
        below =
            TimeLimits.plus(
                below, Math.min(nodes.get(node.id()).dependencies().aheadMillis(), keptMillis));
      }
      for (int input : node.inputs()) {
        slackMillis[input] = Math.max(slackMillis[input], below);
      }
    }
  }

  /** Returns the schedule on which a node's results are kept, or null if they are not. */
  static @Nullable Schedule keptSchedule(PlanNode node) {
    return node.kind().isScheduled() && node.traits().lifetime() == Lifetime.ACROSS_EVALUATIONS
        ? node.traits().schedule()
        : null;
  }

  long slackMillis(PlanNode node) {
    return slackMillis[node.id()];
  }

  /**
   * Returns for how long a chain or a scan is held, where every sample is for {@code spareMillis}.
   */
  long retainedMillis(PlanNode node, long spareMillis) {
    return withSpare(TimeLimits.plus(node.retainedMillis(), slackMillis[node.id()]), spareMillis);
  }

  private static long withSpare(long millis, long spareMillis) {
    return millis <= spareMillis
        ? millis
        : TimeLimits.plus(millis, Math.min(spareMillis, millis / SPARE_SHARE));
  }

  /**
   * Has the sources hold their raw rows. A reader of a metric holds only the series that pass its
   * matchers, less those that are parameters of a template.
   */
  void retainRawRows(long spareMillis) {
    Set<LabelMatcher> parameters = new HashSet<>();
    plan.queries()
        .forEach(
            planned ->
                planned
                    .query()
                    .varying()
                    .forEach(each -> LabelMatcher.of(each).ifPresent(parameters::add)));
    ListMultimap<FlowNode, PlanNode> readers = ArrayListMultimap.create();
    for (PlanNode node : plan.nodes()) {
      if (node.rel() instanceof TimeRange
          || (node.kind().isChain() && node.traits().timing() != Timing.INGESTION_TIME)) {
        readers.put(nodes.get(node.id()).scan(), node);
      }
    }
    for (PlanNode scan : plan.nodes()) {
      if (scan.kind() != ResultKind.STREAM
          || !scan.inputs().isEmpty()
          || scan.traits().timing() == Timing.INGESTION_TIME) {
        continue;
      }
      Source source = nodes.get(scan.id()).source();
      List<PlanNode> own = readers.get(nodes.get(scan.id()));
      source.retain(plan.deployment().rawRetentionMillis());
      if (source instanceof MetricSource metric
          && !own.isEmpty()
          && own.stream().allMatch(PlanRetention::hasReach)) {
        long longest = own.stream().mapToLong(PlanRetention::reachMillis).max().orElseThrow();
        for (PlanNode reader : own) {
          Set<LabelMatcher> fixed =
              new LinkedHashSet<>(
                  reader.kind().isChain() ? List.of() : nodes.get(reader.id()).matchers());
          fixed.removeAll(parameters);
          long millis =
              Math.max(
                  reachMillis(reader), retainedMillis(scan, 0) - (longest - reachMillis(reader)));
          metric.retain(
              fixed,
              withSpare(Math.max(0, Math.min(millis, retainedMillis(scan, 0))), spareMillis));
        }
      } else if (source instanceof MetricSource metric) {
        metric.retain(Set.of(), retainedMillis(scan, spareMillis));
      } else {
        source.retain(retainedMillis(scan, spareMillis));
      }
      if (source instanceof TableSource table) {
        // The plan counts on reading a table's edges from its file or database.
        own.stream()
            .filter(reader -> reader.rel() instanceof TimeRange && hasReach(reader))
            .forEach(
                reader ->
                    table.retainForEdges(
                        TimeLimits.plus(reachMillis(reader), slackMillis[scan.id()])));
      }
    }
  }

  private static boolean hasReach(PlanNode reader) {
    return reader.kind().isChain() || reader.traits().schedule() != null;
  }

  private static long reachMillis(PlanNode reader) {
    return Demands.reachMillis(reader.rel(), reader.traits()).orElse(0);
  }
}
