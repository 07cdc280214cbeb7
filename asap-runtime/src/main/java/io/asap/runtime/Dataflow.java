package io.asap.runtime;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimap;
import io.asap.coverage.ChainIdentity;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.rel.PartitionedSort;
import io.asap.rel.RawDataMerge;
import io.asap.rel.Readout;
import io.asap.rel.ResultKind;
import io.asap.rel.Subquery;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.TimeRange;
import io.asap.rel.UniqueCheck;
import io.asap.rel.WindowChain;
import io.asap.runtime.expression.ExpressionCompiler;
import io.asap.series.MetricTable;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.workload.EventTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.schema.ScannableTable;
import org.jspecify.annotations.Nullable;

/** The running form of a plan: a stream, a chain or a scheduled operator for each of its nodes. */
final class Dataflow {
  private final Plan plan;
  private final Session session;
  private final Counter merges = new Counter();
  private final List<Counter> executions = new ArrayList<>();
  private final Map<String, Source> sources = new LinkedHashMap<>();
  private final Map<Integer, EventStream> streams = new HashMap<>();
  private final Map<Integer, Chain> chains = new HashMap<>();
  private final Map<Integer, RowOperator> rows = new HashMap<>();
  private final Map<Integer, StateOperator> states = new HashMap<>();
  private final List<Results<?>> results = new ArrayList<>();
  private final Map<Integer, Results<?>> keptResults = new HashMap<>();
  private final Multimap<Source, Results<?>> dependents = ArrayListMultimap.create();
  private final List<LongSupplier> sizes = new ArrayList<>();
  private final List<Reach> reaches = new ArrayList<>();
  private final IdentityHashMap<RexBuilder, ExpressionCompiler> compilers = new IdentityHashMap<>();

  /** Per node, how much longer than the plan says its readers may ask for a time. */
  private final long[] slackMillis;

  /** The dataflow whose chains and raw rows this one reads instead of having its own, if any. */
  private final @Nullable Dataflow host;

  private final Supplier<Map<ChainIdentity, PlanNode>> lendable;
  private final Substitutes substitutes;
  private boolean keepsGapsOpen;

  Dataflow(Plan plan, Session session, @Nullable Dataflow host, Substitutes substitutes) {
    this.substitutes = substitutes;
    this.plan = plan;
    this.host = host;
    this.lendable = Suppliers.memoize(plan::chains);
    this.session = session;
    for (PlanNode node : plan.nodes()) {
      executions.add(new Counter());
      reaches.add(
          node.kind() == ResultKind.STREAM && node.rel() instanceof TableScan scan
              ? Reach.of(sourceOf(scan))
              : Reach.of(node.rel(), node.inputs().stream().map(reaches::get).toList()));
    }
    slackMillis = slack(plan, reaches);
    plan.nodes().forEach(this::add);
  }

  /**
   * A kept result that reads beyond its own time is computed again as those rows arrive, so what
   * lies below it is held that much longer.
   */
  private static long[] slack(Plan plan, List<Reach> reaches) {
    long[] slack = new long[reaches.size()];
    for (PlanNode node : Lists.reverse(plan.nodes())) {
      long below = slack[node.id()];
      Schedule schedule = keptSchedule(node);
      if (schedule != null) {
        long keptMillis = Times.plus(schedule.historyMillis(), schedule.intervalMillis());
        below = Times.plus(below, Math.min(reaches.get(node.id()).aheadMillis(), keptMillis));
      }
      for (int input : node.inputs()) {
        slack[input] = Math.max(slack[input], below);
      }
    }
    return slack;
  }

  /** Returns the schedule on which a node's results are kept, or null if they are not. */
  private static @Nullable Schedule keptSchedule(PlanNode node) {
    return node.kind().isScheduled() && node.traits().lifetime() == Lifetime.ACROSS_EVALUATIONS
        ? node.traits().schedule()
        : null;
  }

  private Source sourceOf(TableScan scan) {
    EventTable table = EventTable.of(scan).orElseThrow();
    if (host != null) {
      return sources.computeIfAbsent(table.name(), name -> new BorrowedSource(table, host.sources));
    }
    return sources.computeIfAbsent(
        table.name(),
        name ->
            table instanceof MetricTable
                ? new MetricSource(name, lateness())
                : new TableSource(table, scan.getRowType(), lateness()));
  }

  private long lateness() {
    return Times.plus(plan.deployment().latenessMillis(), 0);
  }

  /** Holds a source's raw rows for as long as the deployment says, whatever the plan needs. */
  void keepRawRows(Source source) {
    source.retain(plan.deployment().rawRetentionMillis());
  }

  void keepGapsOpen() {
    keepsGapsOpen = true;
    Iterables.filter(sources.values(), MetricSource.class).forEach(MetricSource::keepGapsOpen);
  }

  /** Starts to hold the raw samples of a metric that the plan does not read. */
  MetricSource addMetric(String name) {
    MetricSource source = new MetricSource(name, lateness());
    keepRawRows(source);
    if (keepsGapsOpen) {
      source.keepGapsOpen();
    }
    sources.put(name, source);
    return source;
  }

  private void add(PlanNode node) {
    Counter counter = executions.get(node.id());
    boolean materialized =
        Objects.requireNonNullElse(node.traits().lifetime(), Lifetime.NONE).isMaterialized();
    switch (node.kind()) {
      case STREAM -> streams.put(node.id(), stream(node, counter));
      case ROW_WINDOWS, STATE_WINDOWS -> chains.put(node.id(), chain(node, counter));
      case STATE -> {
        StateOperator operator = substitutes.states(node).orElseGet(() -> stateOperator(node));
        StateOperator counted =
            evaluation -> {
              counter.add(1);
              return operator.read(evaluation);
            };
        states.put(
            node.id(),
            materialized
                ? materialize(node, counted::read, ResultFormat.states(merges))::read
                : counted);
      }
      case ROWS -> {
        RowOperator operator = substitutes.rows(node, this).orElseGet(() -> rowOperator(node));
        RowOperator counted =
            (evaluation, sink) -> {
              counter.add(1);
              operator.read(evaluation, evaluation.cancellable(sink));
            };
        rows.put(node.id(), materialized ? materialize(node, counted) : counted);
      }
    }
  }

  private RowOperator materialize(PlanNode node, RowOperator operator) {
    Results<RowBuffer> buffers =
        materialize(node, evaluation -> RowBuffer.of(operator, evaluation), ResultFormat.rows());
    return (evaluation, sink) -> buffers.read(evaluation).replay(sink);
  }

  private <T> Results<T> materialize(
      PlanNode node, Function<Evaluation, T> operator, ResultFormat<T> format) {
    Reach reach = reaches.get(node.id());
    Schedule schedule = keptSchedule(node);
    Keeping keeping =
        schedule == null
            ? null
            : new Keeping(
                schedule,
                requireNonNull(node.traits().timing()),
                reach,
                plan.deployment().latenessMillis(),
                slackMillis[node.id()]);
    Results<T> materialized =
        new Results<>(operator, format, reach, requireNonNull(node.traits().schedule()), keeping);
    results.add(materialized);
    if (keeping != null) {
      keptResults.put(node.id(), materialized);
    }
    reach.sources().forEach(source -> dependents.put(source, materialized));
    sizes.add(materialized::bytes);
    return materialized;
  }

  private long retainedMillis(PlanNode node) {
    return Times.plus(node.retainedMillis(), slackMillis[node.id()]);
  }

  private EventStream stream(PlanNode node, Counter counter) {
    if (!(node.rel() instanceof TableScan scan)) {
      return input(streams, node).then(transform(node.rel()), counter);
    }
    Source source = sourceOf(scan);
    if (node.traits().timing() != Timing.INGESTION_TIME) {
      source.retain(Math.max(retainedMillis(node), plan.deployment().rawRetentionMillis()));
    }
    return new EventStream(source, counter, session.ingestion());
  }

  private Chain chain(PlanNode node, Counter counter) {
    if (host != null) {
      PlanNode kept =
          host.lendable.get().get(ChainIdentity.of((SummaryTumblingWindowChain) node.rel()));
      return requireNonNull(
          host.chains.get(requireNonNull(kept, "the running plan keeps no such chain").id()));
    }
    EventStream input = input(streams, node);
    Chain chain =
        node.rel() instanceof SummaryTumblingWindowChain rel
            ? StateChain.create(rel, input, retainedMillis(node), counter, merges)
            : new RawChain(input, ((WindowChain) node.rel()).grid(), retainedMillis(node), counter);
    boolean atIngestion = node.traits().timing() == Timing.INGESTION_TIME;
    checkArgument(
        atIngestion || input.source().isPulled(), "a query-time chain reads a query-time stream");
    chain.connect(atIngestion);
    sizes.add(chain::bytes);
    return chain;
  }

  private StateOperator stateOperator(PlanNode node) {
    RelNode rel = node.rel();
    if (rel instanceof SummaryAgg build) {
      return StateOperators.build(build, input(rows, node), merges);
    } else if (rel instanceof SummaryMerge merge) {
      Slice slice = merge.slice();
      return slice == null
          ? StateOperators.merge(merge, inputs(states, node))
          : ((StateChain) input(chains, node)).merge(slice, node.traits().layout());
    } else if (rel instanceof Filter filter) {
      return StateOperators.filter(
          compiler(rel).compile(filter.getCondition()), input(states, node));
    }
    throw new IllegalArgumentException(rel.getRelTypeName() + " cannot yield states");
  }

  private RowOperator rowOperator(PlanNode node) {
    RelNode rel = node.rel();
    ExpressionCompiler compiler = compiler(rel);
    if (rel instanceof TimeRange range) {
      return RowOperators.timeRange(range.slice(), input(streams, node));
    } else if (rel instanceof RawDataMerge merge) {
      return ((RawChain) input(chains, node)).merge(merge.slice());
    } else if (rel instanceof Readout readout) {
      return FactChecks.checked(plan, node, StateOperators.readout(readout, input(states, node)));
    } else if (rel instanceof Subquery subquery) {
      return RowOperators.subquery(subquery, input(rows, node));
    } else if (rel instanceof PartitionedSort sort) {
      return Sorts.partitioned(sort, input(rows, node), compiler);
    } else if (rel instanceof UniqueCheck check) {
      return RowOperators.uniqueCheck(check, input(rows, node));
    }
    return standardOperator(node, compiler)
        .orElseGet(() -> new EnumerableOperator(node, plan.nodes(), this::rows));
  }

  /** Returns the runtime's own form of one of Calcite's operators, if it has one. */
  private Optional<RowOperator> standardOperator(PlanNode node, ExpressionCompiler compiler) {
    RelNode rel = node.rel();
    List<RowOperator> inputs = inputs(rows, node);
    if (rel instanceof Filter || (rel instanceof Project project && !project.containsOver())) {
      return Optional.of(transform(rel).over(inputs.get(0)));
    } else if (rel instanceof Aggregate aggregate) {
      return AggregateOperator.of(aggregate, inputs.get(0), merges).map(RowOperator.class::cast);
    } else if (rel instanceof Join join && JoinOperator.supports(join)) {
      return Optional.of(new JoinOperator(join, inputs.get(0), inputs.get(1), compiler));
    } else if (rel instanceof Sort sort && Sorts.supports(sort)) {
      return Optional.of(Sorts.sort(sort, inputs.get(0), compiler));
    } else if (rel instanceof Union union && union.all) {
      return Optional.of(RowOperators.unionAll(union, inputs, compiler));
    } else if (rel instanceof Values values) {
      return Optional.of(RowOperators.values(values, compiler));
    } else if (rel instanceof TableScan scan) {
      return scan.getTable().maybeUnwrap(ScannableTable.class).map(RowOperators::scan);
    }
    return Optional.empty();
  }

  private RowTransform transform(RelNode rel) {
    RowTransform transform = new RowTransform(rel, compiler(rel));
    sizes.add(transform::bytes);
    return transform;
  }

  private ExpressionCompiler compiler(RelNode rel) {
    return compilers.computeIfAbsent(rel.getCluster().getRexBuilder(), ExpressionCompiler::new);
  }

  private static <T> T input(Map<Integer, T> operators, PlanNode node) {
    return inputs(operators, node).get(0);
  }

  private static <T> List<T> inputs(Map<Integer, T> operators, PlanNode node) {
    checkArgument(
        operators.keySet().containsAll(node.inputs()),
        "node %s, a %s, cannot read what its inputs yield",
        node.id(),
        node.rel().getRelTypeName());
    return node.inputs().stream().map(input -> requireNonNull(operators.get(input))).toList();
  }

  RowOperator rows(int node) {
    return requireNonNull(rows.get(node), "a node that yields no rows is read as rows");
  }

  StateOperator states(int node) {
    return requireNonNull(states.get(node), "a node that yields no states is read as states");
  }

  /** Returns the event tables that the plan reads, by name. */
  Map<String, Source> sources() {
    return sources;
  }

  /** Returns the results of every materialized node, producers first. */
  List<Results<?>> results() {
    return results;
  }

  Plan plan() {
    return plan;
  }

  /** Returns the chains, by node. */
  Map<Integer, Chain> chains() {
    return chains;
  }

  /** Returns the results that are kept across evaluations, by node. */
  Map<Integer, Results<?>> keptResults() {
    return keptResults;
  }

  /** Drops the results that the rows added since the last call may change. */
  void invalidate() {
    for (Source source : sources.values()) {
      Changes changes = source.changes();
      if (!changes.isEmpty()) {
        dependents.get(source).forEach(dependent -> dependent.invalidate(changes));
        changes.clear();
      }
    }
  }

  long executions(int node) {
    return executions.get(node).get();
  }

  long merges() {
    return merges.get();
  }

  long bytes() {
    return sizes.stream().mapToLong(LongSupplier::getAsLong).sum()
        + sources.values().stream().mapToLong(Source::bytes).sum()
        + compilers.values().stream().mapToLong(ExpressionCompiler::bytes).sum();
  }
}
