package io.asap.jdbc;

import io.asap.accuracy.Target;
import io.asap.database.DatabaseStream;
import io.asap.engine.LiveAnswer;
import io.asap.engine.PreparedQuery;
import io.asap.plan.Plan;
import io.asap.runtime.Answer;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.expression.CodeCache;
import io.asap.runtime.expression.ForwardingContext;
import io.asap.runtime.expression.VariableContext;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/**
 * Operators that ASAP plans. They are answered from what the workload keeps if that is enough, and
 * else from the tables. Plans are kept for as long as the parameters leave the algebra the same.
 */
final class PlannedPart implements Fragment {
  private final SharedWorkload workload;
  private final RelNode rel;
  private final Target target;
  private final Map<String, CalcitePart> inputs;

  private final Last<List<Object>, PreparedQuery> prepared = new Last<>();
  private final Last<RelNode, LongFunction<Request>> requests = new Last<>();
  private final CodeCache code = new CodeCache();
  private final Last<String, Plan> alone = new Last<>();
  private DataContext underWay = DataContexts.EMPTY;

  /** The data context of the execution under way, for plans that outlive an execution. */
  private final ForwardingContext current = () -> underWay;

  PlannedPart(
      SharedWorkload workload, RelNode rel, Target target, Map<String, CalcitePart> inputs) {
    this.workload = workload;
    this.rel = rel;
    this.target = target;
    this.inputs = inputs;
  }

  @Override
  public Enumerable<Object[]> rows(DataContext data, Execution execution) {
    Request request = start(data, execution);
    Optional<LiveAnswer> kept = fromKept(request, execution);
    Answer answer;
    if (kept.isPresent()) {
      answer = kept.get().answer();
      execution.answeredFrom(sourceOf(kept.get()));
    } else {
      Plan plan = planAlone(request.open());
      PlanRuntime runtime = new PlanRuntime(plan, current);
      workload.load(request.open().reads(), runtime, execution);
      answer = runtime.evaluate(plan.queries().get(0).query().name(), request.open().time());
      execution.answeredFrom(sourceOf(plan));
    }
    execution.checkpoint();
    execution.warn(answer.warnings());
    return Linq4j.asEnumerable(answer.rows());
  }

  /** Only an evaluation tells whether the workload holds enough, so that much is run. */
  @Override
  public String explain(DataContext data, Execution execution) {
    Request request = start(data, execution);
    return fromKept(request, execution)
            .map(kept -> PlanText.of(kept.plan(), kept.query(), sourceOf(kept)))
            .orElseGet(
                () -> {
                  Plan plan = planAlone(request.open());
                  return PlanText.of(plan, plan.queries().get(0), sourceOf(plan));
                })
        + Fragment.explain(inputs, data, execution);
  }

  private Request start(DataContext data, Execution execution) {
    Map<String, Object> variables = new HashMap<>(Map.of(CodeCache.VARIABLE, code));
    inputs.forEach((name, part) -> variables.put(name, part.rows(data, execution)));
    underWay = new VariableContext(data, variables);
    RelNode bound = Substitution.ofParameters(rel, data);
    long now = DataContext.Variable.CURRENT_TIMESTAMP.get(data);
    Request request = requests.get(bound, () -> Request.of(bound)).apply(now);
    workload.checkHeld(request.open().reads(), execution);
    return request;
  }

  private Optional<LiveAnswer> fromKept(Request request, Execution execution) {
    TimeZone zone = DataContext.Variable.TIME_ZONE.get(current);
    if (!zone.hasSameRules(TimeZone.getTimeZone(ZoneOffset.UTC))) {
      // The states are computed in UTC, and another zone's clock would move their event time.
      return Optional.empty();
    }
    Request.Form form = request.closed();
    return workload.fromKept(
        request,
        live ->
            prepared.get(
                List.of(live, form.digest()), () -> live.prepare(form.rel(), target, current)),
        execution);
  }

  private Plan planAlone(Request.Form form) {
    if (form.reads().stream().anyMatch(read -> read.table() instanceof DatabaseStream)) {
      throw new StatesOrDatabase.NotKept();
    }
    return alone.get(form.digest(), () -> workload.planAlone(form, target));
  }

  private static AnswerSource sourceOf(LiveAnswer kept) {
    return new AnswerSource(AnswerSource.Kind.valueOf(kept.path().name()), kept.guarantee());
  }

  private static AnswerSource sourceOf(Plan alone) {
    return new AnswerSource(AnswerSource.Kind.TABLES, alone.queries().get(0).guarantee());
  }

  /** A cache of one entry. */
  private static final class Last<K, V> {
    private Map.@Nullable Entry<K, V> entry;

    V get(K key, Supplier<V> compute) {
      if (entry == null || !entry.getKey().equals(key)) {
        entry = Map.entry(key, compute.get());
      }
      return entry.getValue();
    }
  }
}
