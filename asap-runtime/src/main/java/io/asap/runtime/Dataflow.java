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
import io.asap.rel.ResultKind;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.WindowChain;
import io.asap.series.MetricTable;
import io.asap.time.Schedule;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.workload.EventTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.calcite.rel.core.TableScan;
import org.jspecify.annotations.Nullable;

/** The running form of a plan: a stream, a chain or a scheduled operator for each of its nodes. */
final class Dataflow {
  private final Plan plan;
  private final Session session;
  private final Counter merges = new Counter();
  private final List<Counter> executions = new ArrayList<>();
  private final Map<String, Source> sources = new LinkedHashMap<>();
  private final NodeOperators operators;
  private final List<Results<?>> results = new ArrayList<>();
  private final Map<Integer, Results<?>> keptResults = new HashMap<>();
  private final Multimap<Source, Results<?>> dependents = ArrayListMultimap.create();
  private final List<LongSupplier> sizes = new ArrayList<>();
  private final List<Reach> reaches = new ArrayList<>();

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
    this.operators = new NodeOperators(plan, merges);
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
      case STREAM -> operators.put(node.id(), stream(node, counter));
      case ROW_WINDOWS, STATE_WINDOWS -> operators.put(node.id(), chain(node, counter));
      case STATE -> {
        StateOperator operator =
            substitutes.states(node).orElseGet(() -> operators.stateOperator(node));
        StateOperator counted =
            evaluation -> {
              counter.add(1);
              return operator.read(evaluation);
            };
        StateOperator result =
            materialized
                ? materialize(node, counted::read, ResultFormat.states(merges))::read
                : counted;
        operators.put(node.id(), result);
      }
      case ROWS -> {
        RowOperator operator =
            substitutes.rows(node, this).orElseGet(() -> operators.rowOperator(node));
        RowOperator counted =
            (evaluation, sink) -> {
              counter.add(1);
              operator.read(evaluation, evaluation.cancellable(sink));
            };
        operators.put(node.id(), materialized ? materialize(node, counted) : counted);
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
      return operators.streamInto(node).then(operators.transform(node.rel()), counter);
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
          host.chains().get(requireNonNull(kept, "the running plan keeps no such chain").id()));
    }
    EventStream input = operators.streamInto(node);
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

  RowOperator rows(int node) {
    return operators.rows(node);
  }

  StateOperator states(int node) {
    return operators.states(node);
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
    return operators.chains();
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
        + operators.cachedBytes();
  }
}
