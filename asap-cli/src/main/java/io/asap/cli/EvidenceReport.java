package io.asap.cli;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Premise;
import io.asap.plan.EvidenceHint;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The facts that a plan rests on, and those that would allow a cheaper one. */
record EvidenceReport(Plan plan, List<EvidenceHint> unlocks) {
  private static final int SHOWN = 3;

  void print(PlanSummary summary, PrintWriter out) {
    Set<Premise> premises = new TreeSet<>();
    plan.queries().forEach(query -> premises.addAll(query.basis().premises().keySet()));
    if (!premises.isEmpty()) {
      out.println();
      out.println(
          "Guarantees rest on: "
              + Figures.names(premises.stream().map(Premise::toString).toList()));
    }
    if (unlocks.isEmpty()) {
      return;
    }
    out.println();
    out.println("Facts that would allow a cheaper plan, if they are true of the data");
    Columns lines = new Columns();
    for (EvidenceHint unlock : Iterables.limit(unlocks, SHOWN)) {
      lines.add(
          Premise.declaration(unlock.missing()),
          "saves up to %s%% of the predicted %s"
              .formatted(
                  Guarantee.brief(100 * unlock.saving() / plan.cost()), summary.nameOfCost()),
          "for " + Figures.names(unlock.queries(), 40));
    }
    if (unlocks.size() > SHOWN) {
      lines.add("and " + (unlocks.size() - SHOWN) + " that save less");
    }
    lines.print(out);
  }

  Map<String, Object> json() {
    Map<String, Object> restsOn = new LinkedHashMap<>();
    for (PlannedQuery planned : plan.queries()) {
      List<Map<String, Object>> facts = new ArrayList<>();
      planned.basis().premises().forEach((premise, value) -> facts.add(json(premise, value)));
      if (!facts.isEmpty()) {
        restsOn.put(planned.query().name(), facts);
      }
    }
    return ImmutableMap.of(
        "rests_on", restsOn, "unlocks", unlocks.stream().map(EvidenceReport::json).toList());
  }

  private static Map<String, Object> json(EvidenceHint unlock) {
    return ImmutableMap.of(
        "missing", unlock.missing().stream().map(EvidenceReport::json).toList(),
        "declaration", Premise.declaration(unlock.missing()),
        "queries", unlock.queries(),
        "saving", unlock.saving());
  }

  private static Map<String, Object> json(Premise premise, double value) {
    return ImmutableMap.<String, Object>builder()
        .putAll(json(premise))
        .put("value", value)
        .buildOrThrow();
  }

  private static Map<String, Object> json(Premise premise) {
    return ImmutableMap.of("subject", premise.subject(), "key", premise.fact().toString());
  }
}
