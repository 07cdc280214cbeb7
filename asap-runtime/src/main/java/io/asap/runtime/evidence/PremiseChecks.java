package io.asap.runtime.evidence;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Premise;
import io.asap.contract.Prover;
import io.asap.family.ReadContext;
import io.asap.family.quantile.DensityCheck;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.rel.SummaryEstimate;
import io.asap.runtime.operator.RowOperator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.util.Util;

/** Checks the facts that no arriving row shows, while a node is evaluated. */
public final class PremiseChecks {
  private PremiseChecks() {}

  /** Returns how a readout must read its states, so that they check a density that is relied on. */
  public static UnaryOperator<ReadContext> ofReadout(Plan plan, PlanNode node) {
    if (!(node.rel() instanceof SummaryEstimate estimate)
        || !node.traits().metrics().approximate().containsValue(ErrorMetric.ABSOLUTE)) {
      return UnaryOperator.identity();
    }
    String subject =
        new Prover(plan.evidence())
            .summarized(estimate.getInput())
            .argument(0)
            .subject()
            .orElse("");
    Premise premise = new Premise(subject, Evidence.Fact.MIN_DENSITY);
    Double density = reliedOn(plan, node).get(premise);
    if (density == null) {
      return UnaryOperator.identity();
    }
    String warning = FactChecks.warning(premise, density);
    return context -> new DensityCheck(context, density, warning);
  }

  /** Returns a scan of a table without time that checks the facts about its columns. */
  public static RowOperator ofTable(Plan plan, PlanNode node, RowOperator rows) {
    if (!(node.rel() instanceof TableScan scan)) {
      return rows;
    }
    String table = Util.last(scan.getTable().getQualifiedName());
    List<String> subjects =
        scan.getRowType().getFieldNames().stream().map(column -> table + "." + column).toList();
    Map<Premise, Double> facts = reliedOn(plan, node);
    facts.keySet().removeIf(premise -> !subjects.contains(premise.subject()));
    if (facts.isEmpty()) {
      return rows;
    }
    return (context, sink) -> {
      Map<String, FactCheck> checks = new TreeMap<>();
      facts.forEach(
          (premise, value) ->
              Optional.ofNullable(
                      FactChecks.ofColumn(
                          premise.fact(), value, subjects.indexOf(premise.subject()), () -> -1))
                  .ifPresent(check -> checks.put(FactChecks.warning(premise, value), check)));
      rows.read(
          context,
          batch -> {
            batch.forEachRow(0, row -> checks.values().forEach(check -> check.row(0, row)));
            sink.accept(batch);
          });
      checks.forEach(
          (warning, check) -> {
            if (check.failsIn(-1, 0)) {
              context.warn(warning);
            }
          });
    };
  }

  /** Returns the facts under the guarantees of the queries that a node serves. */
  static Map<Premise, Double> reliedOn(Plan plan, PlanNode node) {
    Map<Premise, Double> facts = new HashMap<>();
    plan.queries().stream()
        .filter(planned -> node.queries().contains(planned.query().name()))
        .forEach(planned -> facts.putAll(planned.basis().premises()));
    return facts;
  }
}
