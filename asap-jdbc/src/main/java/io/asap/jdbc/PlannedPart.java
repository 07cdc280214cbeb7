package io.asap.jdbc;

import io.asap.accuracy.Target;
import io.asap.database.DatabaseStream;
import io.asap.engine.LiveAnswer;
import io.asap.plan.Plan;
import io.asap.runtime.Answer;
import io.asap.runtime.expression.CodeCache;
import io.asap.runtime.expression.VariableContext;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Operators that ASAP plans. They are answered from what the workload keeps if that is enough, and
 * else from the tables. Plans are kept for as long as the parameters leave the algebra the same.
 * Thread-safe.
 */
final class PlannedPart implements Fragment {
  private final SharedWorkload workload;
  private final RelNode rel;
  private final Target target;
  private final Map<String, Fragment> inputs;
  private final List<RexDynamicParam> parameters;
  private final List<RexDynamicParam> timeParameters;

  /**
   * The tables are read by a plan that has only the times filled in, and so outlasts other values.
   */
  private final Last<List<@Nullable Object>, LongFunction<Request>> timed = new Last<>();

  /** States can serve a condition only if its values are known. */
  private final Last<List<@Nullable Object>, LongFunction<Request>> bound = new Last<>();

  private final Last<String, Plan> alone = new Last<>();
  private final CodeCache code = new CodeCache();
  private final TableAnswers tables;

  PlannedPart(SharedWorkload workload, RelNode rel, Target target, Map<String, Fragment> inputs) {
    this.workload = workload;
    this.tables = new TableAnswers(workload);
    this.rel = rel;
    this.target = target;
    this.inputs = inputs;
    this.parameters = Substitution.parametersOf(rel);
    this.timeParameters =
        parameters.stream()
            .filter(each -> each.getType().getSqlTypeName() == SqlTypeName.TIMESTAMP)
            .toList();
  }

  /** Returns whether it reads nothing but the workload's own tables and metrics. */
  boolean standsAlone() {
    return inputs.isEmpty();
  }

  @Override
  public Enumerable<Object[]> rows(DataContext given, Execution execution) {
    DataContext data = withInputs(given, execution);
    Request request = request(data, execution);
    Optional<LiveAnswer> kept = fromKept(request, data, execution);
    Answer answer;
    if (kept.isPresent()) {
      answer = kept.get().answer();
      execution.answeredFrom(sourceOf(kept.get()));
    } else {
      Plan plan = planAlone(request.open());
      answer = tables.answer(plan, request.open(), data, execution);
      execution.answeredFrom(sourceOf(plan));
    }
    execution.checkpoint();
    execution.warn(answer.warnings());
    return Linq4j.asEnumerable(answer.rows());
  }

  /** Only an evaluation tells whether the workload holds enough, so that much is run. */
  @Override
  public String explain(DataContext given, Execution execution) {
    DataContext data = withInputs(given, execution);
    Request request = request(data, execution);
    return fromKept(request, data, execution)
            .map(kept -> PlanText.of(kept.plan(), kept.query(), sourceOf(kept)))
            .orElseGet(
                () -> {
                  Plan plan = planAlone(request.open());
                  return PlanText.of(plan, plan.queries().get(0), sourceOf(plan));
                })
        + Fragment.explain(inputs, given, execution);
  }

  private DataContext withInputs(DataContext data, Execution execution) {
    Map<String, Object> variables = new HashMap<>(Map.of(CodeCache.VARIABLE, code));
    inputs.forEach((name, part) -> variables.put(name, part.rows(data, execution)));
    return new VariableContext(data, variables);
  }

  private Request request(DataContext data, Execution execution) {
    Request request = at(data, timed, timeParameters, Substitution::ofTimes);
    workload.checkHeld(request.open().reads(), execution);
    return request;
  }

  /** Calcite's metadata, which the rewrites ask, is for one thread at a time. */
  private synchronized Request at(
      DataContext data,
      Last<List<@Nullable Object>, LongFunction<Request>> cache,
      List<RexDynamicParam> filled,
      BiFunction<RelNode, DataContext, RelNode> fill) {
    return cache
        .get(
            filled.stream().map(parameter -> data.get(parameter.getName())).toList(),
            () -> Request.of(fill.apply(rel, data)))
        .apply(DataContext.Variable.CURRENT_TIMESTAMP.get(data));
  }

  private Optional<LiveAnswer> fromKept(Request request, DataContext data, Execution execution) {
    TimeZone zone = DataContext.Variable.TIME_ZONE.get(data);
    // The states are computed in UTC, and another zone's clock would move their event time.
    if (!zone.hasSameRules(TimeZone.getTimeZone(ZoneOffset.UTC)) || !workload.mayKeep(request)) {
      return Optional.empty();
    }
    return workload.fromKept(
        parameters.equals(timeParameters)
            ? request
            : at(data, bound, parameters, Substitution::ofParameters),
        target,
        data,
        execution);
  }

  private synchronized Plan planAlone(Request.Form form) {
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
