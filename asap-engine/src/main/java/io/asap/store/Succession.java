package io.asap.store;

import static java.util.stream.Collectors.toSet;

import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.promql.PromqlFrontend;
import io.asap.promql.PromqlOptions;
import io.asap.store.SavedPlan.Note;
import io.asap.time.Schedule;
import io.asap.time.Span;
import io.asap.workload.Deployment;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/**
 * Lets a plan take over from earlier ones without losing their history. A query of an earlier plan
 * that this one lacks, or answers from other nodes, is retired: its nodes run on beside the plan,
 * and it answers where the plan cannot yet. It is needed until all that it held at the change has
 * aged out, since a successor then reaches as far back.
 */
final class Succession {
  /** The note on an earlier plan's raw retention. No query has this name. */
  private static final String RAW_SAMPLES = "";

  private final Plan plan;
  private final PromqlFrontend promql;
  private final long time;
  private final PlanUnion running;
  private final Set<String> roots;
  private final Map<String, Query> byAlgebra = new HashMap<>();
  private final Map<String, Query> byText = new HashMap<>();
  private final List<SavedPlan> retired = new ArrayList<>();
  private int count;
  private Deployment deployment;

  /**
   * Starts with a plan whose queries are as they were asked.
   *
   * @param time how far the samples have come
   */
  Succession(Plan plan, PromqlOptions options, long time) {
    this.promql = new PromqlFrontend(options);
    this.plan = plan;
    this.time = time;
    this.deployment = plan.deployment();
    this.running = PlanUnion.of(plan);
    this.roots =
        plan.queries().stream().map(it -> running.signature(plan, it.node())).collect(toSet());
    for (PlannedQuery planned : plan.queries()) {
      byAlgebra.putIfAbsent(SavedPlan.digest(planned.query().rel()), planned.query());
      byText.putIfAbsent(planned.query().text(), planned.query());
    }
  }

  /**
   * Keeps what is still needed of an earlier plan.
   *
   * @param wasRetired false if it is the plan that ran until now
   */
  void follow(SavedPlan earlier, boolean wasRetired) {
    long[] reach = reach(earlier.plan());
    Map<String, Note> needed = new HashMap<>();
    for (PlannedQuery planned : earlier.plan().queries()) {
      if (roots.contains(running.signature(earlier.plan(), planned.node()))) {
        continue;
      }
      Query query = planned.query();
      Note note = earlier.notes().get(query.name());
      Optional<RelNode> asked = asked(query, note);
      String algebra = note != null ? note.algebra() : asked.map(SavedPlan::digest).orElse("");
      Query successor = byAlgebra.get(algebra);
      // A query that comes back into the files starts to gather its own history only now.
      long through =
          note != null && wasRetired && (note.succeeded() || successor == null)
              ? note.neededThrough()
              : time
                  + reach[planned.node()]
                  + query.schedule().intervalMillis()
                  + plan.deployment().latenessMillis();
      if (time <= through) {
        String varying = note == null ? "" : note.varying();
        needed.put(query.name(), new Note(algebra, varying, successor != null, through));
        boolean variesAlike = successor != null && SavedPlan.varying(successor).equals(varying);
        run(earlier.plan(), planned, asked.orElse(null), variesAlike ? successor : null);
      }
    }
    keepRawSamples(earlier, wasRetired).ifPresent(note -> needed.put(RAW_SAMPLES, note));
    if (!needed.isEmpty()) {
      retired.add(
          new SavedPlan(earlier.plan(), needed).only(it -> needed.containsKey(it.query().name())));
    }
  }

  /**
   * Holds raw samples for as long as an earlier plan did, until those that it had have aged out.
   */
  private Optional<Note> keepRawSamples(SavedPlan earlier, boolean wasRetired) {
    long held = rawMillis(earlier.plan().deployment());
    Note note =
        wasRetired ? earlier.notes().get(RAW_SAMPLES) : new Note("", "", false, time + held);
    if (note == null || time > note.neededThrough() || held <= rawMillis(plan.deployment())) {
      return Optional.empty();
    }
    long limit = deployment.maxRawRetentionMillis();
    long retention = Math.max(held, rawMillis(deployment)) - deployment.latenessMillis();
    deployment = deployment.withRawRetention(Math.min(retention, limit), limit);
    return Optional.of(note);
  }

  private static long rawMillis(Deployment deployment) {
    return Math.min(Span.FOREVER, deployment.rawRetentionMillis()) + deployment.latenessMillis();
  }

  /**
   * Returns a query's algebra as it was asked, by which a request is recognised. There is none if
   * its text is not PromQL, or means something else by now.
   */
  private Optional<RelNode> asked(Query query, @Nullable Note note) {
    Query same = note == null ? byText.get(query.text()) : byAlgebra.get(note.algebra());
    if (same != null) {
      return Optional.of(same.rel());
    }
    try {
      return Optional.of(promql.lower(query.text()))
          .filter(rel -> note == null || SavedPlan.digest(rel).equals(note.algebra()));
    } catch (InputException e) {
      return Optional.empty();
    }
  }

  /** A query that cannot be recognised, or rests on withdrawn evidence, is fed and not asked. */
  private void run(
      Plan earlier, PlannedQuery planned, @Nullable RelNode asked, @Nullable Query parameters) {
    Query query = planned.query();
    String name = "%s (retired %d)".formatted(query.name(), ++count);
    if (asked == null || !isWarranted(planned)) {
      running.addNodes(earlier, planned.node(), name);
    } else {
      running.addQuery(
          earlier,
          planned,
          new Query(
              name,
              query.text(),
              asked,
              query.schedule(),
              query.target(),
              parameters == null ? Set.of() : parameters.varying()));
    }
  }

  private boolean isWarranted(PlannedQuery planned) {
    return planned.basis().premises().entrySet().stream()
        .allMatch(
            premise ->
                plan.evidence()
                    .get(premise.getKey().subject(), premise.getKey().fact())
                    .equals(Optional.of(premise.getValue())));
  }

  /** Returns for each node at most how old the samples are that it holds or reads. */
  private static long[] reach(Plan plan) {
    long[] reach = new long[plan.nodes().size()];
    for (PlanNode node : plan.nodes()) {
      Schedule schedule = node.traits().schedule();
      long own =
          node.isKept() && node.kind().isScheduled() && schedule != null
              ? schedule.historyMillis()
              : node.retainedMillis();
      long below = node.inputs().stream().mapToLong(input -> reach[input]).max().orElse(0);
      reach[node.id()] = Math.min(Span.FOREVER, Math.min(Span.FOREVER, own) + below);
    }
    return reach;
  }

  Plan running() {
    return running.build(deployment);
  }

  List<SavedPlan> retired() {
    return retired;
  }
}
