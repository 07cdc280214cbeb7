package io.asap.runtime.evidence;

import io.asap.accuracy.ColumnFacts;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Premise;
import io.asap.contract.Prover;
import io.asap.family.Parameters;
import io.asap.function.Statistic;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.rel.SummaryEstimate;
import io.asap.runtime.execution.ReadSet;
import io.asap.runtime.operator.RowOperator;
import io.asap.runtime.storage.MetricSource;
import io.asap.runtime.storage.Source;
import io.asap.series.MetricTable;
import io.asap.trait.Traits;
import io.asap.workload.EventTable;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.calcite.rel.core.TableScan;
import org.jspecify.annotations.Nullable;

/** Checks the facts that a plan's guarantees rest on, as far as the rows or a sketch show them. */
public final class FactChecks {
  private final Map<Premise, FactCheck> checks = new HashMap<>();
  private final Map<String, FactCheck> byIdentity = new LinkedHashMap<>();
  private final Map<String, Map<Premise, Double>> premises = new HashMap<>();

  public FactChecks(Plan plan, Map<String, Source> sources) {
    Map<Premise, Double> all = new HashMap<>();
    for (PlannedQuery planned : plan.queries()) {
      premises.put(planned.query().name(), planned.basis().premises());
      all.putAll(planned.basis().premises());
    }
    for (PlanNode node : plan.nodes()) {
      if (node.rel() instanceof TableScan scan) {
        EventTable.of(scan)
            .map(table -> sources.get(table.name()))
            .ifPresent(source -> watch(source, scan.getRowType().getFieldNames(), all));
      }
    }
  }

  private void watch(Source source, List<String> columns, Map<Premise, Double> facts) {
    if (source instanceof MetricSource) {
      watch(source, source.name, MetricTable.VALUE, facts);
    } else {
      for (int column = 0; column < columns.size(); column++) {
        watch(source, source.name + "." + columns.get(column), column, facts);
      }
    }
  }

  private void watch(Source source, String subject, int column, Map<Premise, Double> facts) {
    for (Evidence.Fact fact : Evidence.Fact.values()) {
      Premise premise = new Premise(subject, fact);
      Double value = facts.get(premise);
      if (value == null || checks.containsKey(premise)) {
        continue;
      }
      FactCheck check =
          fact == Evidence.Fact.MAX_SERIES
              ? new FactCheck.SeriesCount(source, value)
              : ofColumn(fact, value, column, source::horizon);
      if (check != null) {
        checks.put(premise, check);
        byIdentity.put("fact " + List.of(premise.subject(), premise.fact().name(), value), check);
        source.observe(check);
      }
    }
  }

  /** Returns the check of a fact about a column, if its values show whether it holds. */
  static @Nullable FactCheck ofColumn(
      Evidence.Fact fact, double value, int column, LongSupplier horizon) {
    return switch (fact) {
      case MIN -> new FactCheck.Limit(column, value, Double.POSITIVE_INFINITY);
      case MAX -> new FactCheck.Limit(column, Double.NEGATIVE_INFINITY, value);
      case MAX_DISTINCT -> new DistinctCountCheck(column, value, horizon);
      default -> null;
    };
  }

  /** Returns the checks by the names of their parts of a checkpoint. */
  public Map<String, FactCheck> byIdentity() {
    return byIdentity;
  }

  /** Warns of each fact under a query that is false of the times that its evaluation read. */
  public void warn(String query, ReadSet trace) {
    premises
        .getOrDefault(query, Map.of())
        .forEach(
            (premise, value) -> {
              FactCheck check = checks.get(premise);
              if (check != null && check.failsIn(trace.start(), trace.end())) {
                trace.warn(warning(premise, value));
              }
            });
  }

  /** Returns a shard's {@linkplain FactCheck#countIn count} for each fact under a query. */
  public long[] count(String query, ReadSet trace) {
    return watched(query).values().stream()
        .mapToLong(check -> check.countIn(trace.start(), trace.end()))
        .toArray();
  }

  /** Warns of each fact under a query that the sums of all shards' counts show to be false. */
  public void warn(String query, long[] counts, ReadSet trace) {
    int next = 0;
    for (Map.Entry<String, FactCheck> fact : watched(query).entrySet()) {
      if (counts[next++] > fact.getValue().allowed()) {
        trace.warn(fact.getKey());
      }
    }
  }

  /** Returns the checks under a query, by their warnings. */
  private Map<String, FactCheck> watched(String query) {
    Map<String, FactCheck> watched = new LinkedHashMap<>();
    premises
        .getOrDefault(query, Map.of())
        .forEach(
            (premise, value) ->
                Optional.ofNullable(checks.get(premise))
                    .ifPresent(check -> watched.put(warning(premise, value), check)));
    return watched;
  }

  /** Returns a readout that warns if it counts, beyond its own error, more than is declared. */
  public static RowOperator checked(Plan plan, PlanNode node, RowOperator readout) {
    if (!(node.rel() instanceof SummaryEstimate estimate)
        || !(estimate.statistic() instanceof Statistic.DistinctEstimate)) {
      return readout;
    }
    ColumnFacts counted = new Prover(plan.evidence()).summarized(estimate.getInput()).argument(0);
    Premise premise = new Premise(counted.subject().orElse(""), Evidence.Fact.MAX_DISTINCT);
    Double most = counted.distinct().basis().premises().get(premise);
    if (most == null
        || !counted.verbatim()
        || !PremiseChecks.reliedOn(plan, node).containsKey(premise)) {
      return readout;
    }
    Parameters size = Traits.of(estimate.getInput()).parameters();
    double limit = most * (1 + estimate.family().bound(size, estimate.statistic()).error());
    return (context, sink) ->
        readout.read(
            context,
            batch -> {
              for (int step = 0; step < batch.steps; step++) {
                batch.forEachRow(
                    step,
                    row -> {
                      if (((Number) row[row.length - 1]).doubleValue() > limit) {
                        context.warn(warning(premise, most));
                      }
                    });
              }
              sink.accept(batch);
            });
  }

  static String warning(Premise premise, double value) {
    return "the guarantee may not hold: it takes the %s to be %s, and the data breaks that"
        .formatted(premise, BigDecimal.valueOf(value).stripTrailingZeros().toPlainString());
  }

  public long bytes() {
    return checks.values().stream().mapToLong(FactCheck::bytes).sum();
  }
}
