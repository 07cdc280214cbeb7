package io.asap.engine;

import com.google.common.base.Suppliers;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.normalize.Rewrites;
import io.asap.plan.CostModel;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.rel.ResultKind;
import io.asap.rel.TimeRange;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.dataflow.AttachedQuery;
import io.asap.runtime.dataflow.HistoryEditor;
import io.asap.runtime.storage.Cadence;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import io.asap.time.Interval;
import io.asap.trait.Lifetime;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/**
 * A running plan that also answers queries it was not made for: from its states where they suffice,
 * and else from the raw rows that it holds. Thread-safe: one caller at a time writes, and queries
 * run beside it and beside each other.
 */
@API(status = API.Status.STABLE)
public final class LiveWorkload {
  private final Plan plan;
  private final PlanRuntime runtime;
  private final Supplier<Templates> templates;
  private final KeptWindows windows;

  /** The queries for which the plan keeps windows or results. */
  private final Set<String> keeping = new HashSet<>();

  public LiveWorkload(Plan plan, Statistics statistics) {
    this(plan, new StatisticsCostModel(statistics));
  }

  /** Creates one that plans further queries with a cost model. */
  public LiveWorkload(Plan plan, CostModel costs) {
    this.plan = plan;
    this.runtime = new PlanRuntime(plan);
    this.templates = Suppliers.memoize(() -> new Templates(plan));
    this.windows = new KeptWindows(plan, costs);
    runtime.keepRawRows();
    plan.nodes().stream()
        .filter(node -> node.traits().lifetime() == Lifetime.ACROSS_EVALUATIONS)
        .forEach(node -> keeping.addAll(node.queries()));
  }

  public Plan plan() {
    return plan;
  }

  /**
   * Does something with the runtime, such as adding rows, while no other writer does. Queries that
   * begin after it has returned see all that it did. The others see all or none of the rows that it
   * adds before it advances or evaluates.
   */
  public <T> T write(Function<PlanRuntime, T> action) {
    return runtime
        .dataflow()
        .isolation()
        .write(
            () -> {
              try {
                return action.apply(runtime);
              } finally {
                runtime.commit();
              }
            });
  }

  /** Returns the series held that pass some matchers and may have samples in an interval. */
  @API(status = API.Status.INTERNAL)
  public List<Labels> series(List<LabelMatcher> matchers, Interval interval) {
    return runtime.series(matchers, interval);
  }

  /** Returns what tells of the past that is held. Only a {@link #write} may change it. */
  @API(status = API.Status.INTERNAL)
  public HistoryEditor history() {
    return runtime.history();
  }

  /** See {@link Cadence#wholeThrough}. Queries that begin afterwards see all that it has seen. */
  @API(status = API.Status.INTERNAL)
  public OptionalLong wholeThrough(SeriesSelector selector, long settled, long verified) {
    OptionalLong whole =
        Cadence.wholeThrough(runtime.dataflow().series(), selector, settled, verified);
    return write(unused -> whole);
  }

  /** Returns about how many bytes the finished steps of range queries take. */
  @API(status = API.Status.INTERNAL)
  public long cachedBytes() {
    return runtime.dataflow().cachedBytes();
  }

  public PreparedQuery prepare(RelNode rel, Target target) {
    return prepare(rel, target, DataContexts.EMPTY);
  }

  /** Finds the ways to answer a query. Keep the result: it remembers its work on labels. */
  public PreparedQuery prepare(RelNode rel, Target target, DataContext data) {
    return prepare(algebraOf(Rewrites.lowered(rel)), planned -> target, data);
  }

  /** Returns what {@link #prepareAsPlanned} needs of a query that has no subqueries. */
  @API(status = API.Status.INTERNAL)
  public QueryAlgebra algebraOf(RelNode rel) {
    return new QueryAlgebra(rel, windows);
  }

  /**
   * Finds the ways to answer a query within the target that the workload gives it, or else another.
   */
  @API(status = API.Status.INTERNAL)
  public PreparedQuery prepareAsPlanned(QueryAlgebra request, Target otherwise) {
    return prepare(
        request,
        planned -> planned.map(query -> query.query().target()).orElse(otherwise),
        DataContexts.EMPTY);
  }

  private PreparedQuery prepare(
      QueryAlgebra request, Function<Optional<PlannedQuery>, Target> targets, DataContext data) {
    QueryForm form = request.form();
    Supplier<RelNode> canonical = Suppliers.memoize(request::canonical);
    List<Templates.Match> matches = templates.get().matching(form);
    Optional<PlannedQuery> panel = templates.get().panelOf(form);
    if (matches.isEmpty() && panel.isEmpty()) {
      matches = templates.get().matchingCanonical(QueryForm.of(canonical.get()));
    }
    Target target =
        targets.apply(
            matches.stream()
                .map(Templates.Match::query)
                .min(Comparator.comparingDouble(planned -> planned.guarantee().error()))
                .or(() -> panel));

    List<Supplier<Optional<PreparedQuery.Way>>> ways = new ArrayList<>();
    for (Templates.Match match : matches) {
      if (satisfies(match.query(), target)) {
        ways.add(
            () ->
                runtime
                    .attach(match.query(), match.binding())
                    .map(
                        query ->
                            new PreparedQuery.Way(
                                LiveAnswer.Path.PLAN,
                                query,
                                match.query().guarantee(),
                                () -> plan,
                                match::query)));
      }
    }
    ways.add(() -> throughPlannedParts(request, target));
    ways.add(
        () ->
            (request.spansWindows()
                    ? windows.planFor(request.written().rel(), target)
                    : Optional.<Plan>empty())
                .map(
                    own ->
                        attach(
                            panel.isPresent() ? LiveAnswer.Path.PLAN : LiveAnswer.Path.STATES,
                            own)));
    ways.add(
        () ->
            Optional.of(
                exact(
                    panel.isPresent() ? LiveAnswer.Path.PLAN : LiveAnswer.Path.RAW,
                    runtime.attach(canonical.get(), part -> Optional.empty()),
                    request,
                    target)));
    List<Query> planned =
        Stream.concat(matches.stream().map(Templates.Match::query), panel.stream())
            .map(PlannedQuery::query)
            .toList();
    return new PreparedQuery(
        ways, data, new PreparedQuery.Identity(form.structure(), form.matchers(), target, planned));
  }

  private static boolean satisfies(PlannedQuery planned, Target target) {
    return target.isMetBy(planned.guarantee())
        && (!target.exactMembership()
            || planned.guarantee().isExact()
            || planned.query().target().exactMembership());
  }

  /** Lets {@code Q > 0.001} read what the plan keeps for the exact query {@code Q}. */
  private Optional<PreparedQuery.Way> throughPlannedParts(QueryAlgebra request, Target target) {
    if (request.forms().allMatch(form -> keptQuery(form).isEmpty())) {
      return Optional.empty();
    }
    RelNode rel = request.written().rel();
    Map<RelNode, QueryForm> forms = request.written().forms();
    Map<RelNode, PlannedQuery> parts = new HashMap<>();
    forms.forEach((part, form) -> keptQuery(form).ifPresent(query -> parts.put(part, query)));
    return parts.isEmpty()
            || parts.containsKey(rel)
            || !forms.keySet().stream().allMatch(LiveWorkload::runsAsWritten)
        ? Optional.empty()
        : Optional.of(
            exact(
                LiveAnswer.Path.STATES,
                runtime.attach(rel, part -> Optional.ofNullable(parts.get(part))),
                request,
                target));
  }

  /** Returns an exact query of just this form, for which the plan keeps something. */
  private Optional<PlannedQuery> keptQuery(QueryForm form) {
    for (Templates.Match match : templates.get().matching(form)) {
      if (match.binding().isEmpty()
          && match.query().guarantee().isExact()
          && keeping.contains(match.query().query().name())) {
        return Optional.of(match.query());
      }
    }
    return Optional.empty();
  }

  /**
   * Returns whether an operator reads streams only through time ranges, as all those of PromQL do.
   */
  private static boolean runsAsWritten(RelNode rel) {
    return rel instanceof TimeRange
        ? ResultKind.of(rel.getInput(0)) == ResultKind.STREAM
        : ResultKind.of(rel) == ResultKind.STREAM
            || rel.getInputs().stream()
                .noneMatch(input -> ResultKind.of(input) == ResultKind.STREAM);
  }

  private PreparedQuery.Way attach(LiveAnswer.Path path, Plan own) {
    PlannedQuery query = own.queries().get(0);
    return new PreparedQuery.Way(
        path,
        runtime.attach(own.nodes().get(query.node()).rel(), part -> Optional.empty()),
        query.guarantee(),
        () -> own,
        () -> query);
  }

  /** Returns a way that needs no plan. One is made only for a caller that wants it described. */
  private PreparedQuery.Way exact(
      LiveAnswer.Path path, AttachedQuery query, QueryAlgebra request, Target target) {
    Supplier<Plan> described =
        Suppliers.memoize(() -> windows.baselineOf(request.written().rel(), target));
    return new PreparedQuery.Way(
        path, query, Guarantee.EXACT, described, () -> described.get().queries().get(0));
  }
}
