package io.asap.runtime.dataflow;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Multimap;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.rel.ResultKind;
import io.asap.rel.Sliced;
import io.asap.rel.Subquery;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.WindowChain;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.disk.ChunkStore;
import io.asap.runtime.disk.SealedChunk;
import io.asap.runtime.evidence.FactChecks;
import io.asap.runtime.evidence.PremiseChecks;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.execution.Isolation;
import io.asap.runtime.execution.QueryLimits;
import io.asap.runtime.operator.RowOperator;
import io.asap.runtime.operator.StateOperator;
import io.asap.runtime.storage.EventClock;
import io.asap.runtime.storage.SeriesStore;
import io.asap.runtime.storage.Source;
import io.asap.runtime.storage.TableSource;
import io.asap.runtime.window.Chain;
import io.asap.runtime.window.EventStream;
import io.asap.runtime.window.RawChain;
import io.asap.runtime.window.RowTransform;
import io.asap.runtime.window.StateChain;
import io.asap.series.LabelMatcher;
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
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.calcite.DataContext;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** The running form of a plan: a stream, a chain or a scheduled operator for each of its nodes. */
public final class Dataflow {
  private final Plan plan;
  private final DataContext data;
  private final Substitutes substitutes;
  private final EventClock clock = new EventClock();
  private final SeriesStore series;
  private final Map<String, Source> sources = new LinkedHashMap<>();
  private final Counter merges = new Counter();
  private final OperatorFactory operators;
  private final StepCache steps = new StepCache(clock);
  private final SharedTails tails = new SharedTails(clock);
  private final List<FlowNode> nodes = new ArrayList<>();
  private final Map<Integer, Chain> chains = new LinkedHashMap<>();
  private final List<Results<?>> results = new ArrayList<>();
  private final Map<Integer, Results<?>> keptResults = new HashMap<>();
  private final Multimap<Source, Results<?>> dependents = ArrayListMultimap.create();
  private final List<RowTransform> transforms = new ArrayList<>();
  private final PlanRetention retention;
  private final KeyDemand demand;
  private final HistoryTrimmer trimmer = new HistoryTrimmer(this);
  private @Nullable ChunkStore chunks;
  private boolean catchingUp;

  public Dataflow(Plan plan, DataContext data, Substitutes substitutes) {
    this.plan = plan;
    this.data = data;
    this.substitutes = substitutes;
    long lateness = TimeLimits.plus(plan.deployment().latenessMillis(), 0);
    this.series = new SeriesStore(clock, lateness);
    this.operators = new OperatorFactory(series, sources, merges);
    List<FlowNode> described = new ArrayList<>();
    for (PlanNode node : plan.nodes()) {
      FlowNode flow =
          OperatorFactory.describe(node.rel(), node.inputs().stream().map(described::get).toList());
      described.add(
          node.kind() == ResultKind.STREAM && node.rel() instanceof TableScan scan
              ? flow.with(SourceDependencies.of(sourceOf(scan, lateness)))
              : flow);
    }
    this.retention = new PlanRetention(plan, described);
    this.demand = new KeyDemand(plan);
    retention.retainRawRows(0);
    for (PlanNode node : plan.nodes()) {
      FlowNode flow = described.get(node.id());
      nodes.add(
          create(
              node,
              node.inputs().isEmpty()
                  ? flow
                  : OperatorFactory.describe(
                      node.rel(), node.inputs().stream().map(nodes::get).toList())));
    }
  }

  private Source sourceOf(TableScan scan, long lateness) {
    EventTable table = EventTable.of(scan).orElseThrow();
    return sources.computeIfAbsent(
        table.name(),
        name ->
            table instanceof MetricTable
                ? series.plan(name)
                : new TableSource(table, scan.getRowType(), lateness, clock));
  }

  private FlowNode create(PlanNode node, FlowNode flow) {
    return switch (node.kind()) {
      case STREAM -> flow.with(stream(flow));
      case ROW_WINDOWS, STATE_WINDOWS -> flow.with(chain(node, flow));
      case STATE ->
          materializeStates(
              node,
              substitutes
                  .states(node)
                  .map(other -> OperatorFactory.countedStates(flow, other))
                  .orElseGet(() -> states(node, flow)));
      case ROWS ->
          materializeRows(
              node,
              substitutes
                  .rows(node, this)
                  .map(other -> OperatorFactory.counted(flow, other.stepwise()))
                  .orElseGet(() -> rows(node, flow, operators)));
    };
  }

  private FlowNode states(PlanNode node, FlowNode flow) {
    if (!(node.rel() instanceof SummaryAgg build)) {
      return operators.states(flow);
    }
    RexNode needed = demand.ofRows(node, build);
    return tails.of(operators.states(operators.withFilteredInput(flow, needed)), build, needed);
  }

  /** Gives a node of the plan, or one that is like it, the operator that yields its rows. */
  FlowNode rows(PlanNode node, FlowNode flow, OperatorFactory factory) {
    FlowNode rows = factory.rows(flow, PremiseChecks.ofReadout(plan, node));
    return rows.with(
        FactChecks.checked(plan, node, PremiseChecks.ofTable(plan, node, rows.rows())));
  }

  private EventStream stream(FlowNode flow) {
    if (flow.inputs().isEmpty()) {
      return new EventStream(
          flow.source(),
          flow.executions(),
          new ExecutionContext(data, Steps.at(TimeLimits.NEVER), QueryLimits.NONE));
    }
    RowTransform transform = new RowTransform(flow.rel(), OperatorFactory.compiler(flow.rel()));
    transforms.add(transform);
    return flow.inputs().get(0).as(EventStream.class).then(transform, flow.executions());
  }

  private Chain chain(PlanNode node, FlowNode flow) {
    EventStream input = flow.inputs().get(0).as(EventStream.class);
    long millis = retention.retainedMillis(node, 0);
    Chain chain =
        node.rel() instanceof SummaryTumblingWindowChain rel
            ? StateChain.create(rel, input, millis, flow.executions(), merges)
            : new RawChain(input, ((WindowChain) node.rel()).grid(), millis, flow.executions());
    boolean atIngestion = node.traits().timing() == Timing.INGESTION_TIME;
    checkArgument(
        atIngestion || input.source().isPulled(), "a query-time chain reads a query-time stream");
    chain.connect(atIngestion);
    chains.put(node.id(), chain);
    return chain;
  }

  static boolean isMaterialized(PlanNode node) {
    return Objects.requireNonNullElse(node.traits().lifetime(), Lifetime.NONE).isMaterialized();
  }

  private FlowNode materializeStates(PlanNode node, FlowNode flow) {
    if (!isMaterialized(node)) {
      return flow;
    }
    StateOperator stored =
        materialize(node, flow, flow.states()::read, ResultFormat.states(merges))::read;
    return flow.with(stored);
  }

  /**
   * Results at single steps are held by time. A range reads those if they are kept on a fixed grid,
   * since its inputs may be gone. Any other range is one execution.
   */
  private FlowNode materializeRows(PlanNode node, FlowNode flow) {
    if (!isMaterialized(node)) {
      return flow;
    }
    RowOperator operator = flow.rows();
    Schedule kept = PlanRetention.keptSchedule(node);
    Results<List<Batch>> stored =
        materialize(
            node,
            flow,
            context ->
                kept == null
                    ? Sharing.batches(operator, context)
                    : List.of(operator.collect(context).compact()),
            ResultFormat.ROWS);
    RowOperator oneStep = (context, sink) -> stored.read(context).forEach(sink);
    if (kept != null && !kept.anyTime()) {
      return flow.with(oneStep.stepwise()).with(flow.dependencies().withScans(Set.of()));
    }
    boolean cached =
        kept != null && !(node.rel() instanceof Sliced || node.rel() instanceof Subquery);
    RowOperator range =
        Sharing.of(cached ? steps.of(flow, requireNonNull(kept).historyMillis()) : operator);
    RowOperator either =
        (context, sink) -> (context.steps().isRange() ? range : oneStep).read(context, sink);
    return flow.with(either)
        .with(cached ? flow.dependencies().withScans(Set.of()) : flow.dependencies());
  }

  private <T> Results<T> materialize(
      PlanNode node,
      FlowNode flow,
      Function<ExecutionContext, T> operator,
      ResultFormat<T> format) {
    SourceDependencies dependencies = flow.dependencies();
    Schedule schedule = PlanRetention.keptSchedule(node);
    MaterializationPolicy policy =
        schedule == null
            ? null
            : new MaterializationPolicy(
                schedule,
                requireNonNull(node.traits().timing()),
                dependencies,
                plan.deployment().latenessMillis(),
                retention.slackMillis(node));
    Results<T> materialized =
        new Results<>(
            operator,
            format,
            dependencies,
            clock,
            requireNonNull(node.traits().schedule()),
            policy);
    results.add(materialized);
    dependencies.sources().forEach(source -> dependents.put(source, materialized));
    if (policy != null) {
      keptResults.put(node.id(), materialized);
      if (policy.outlivesInputs()) {
        dependencies.sources().forEach(source -> source.guard(materialized::wouldLoseResult));
      }
    }
    return materialized;
  }

  /** Holds the raw rows of every table and metric for as long as the deployment says. */
  public void keepRawRows() {
    sources.values().forEach(source -> source.retain(plan.deployment().rawRetentionMillis()));
    series.keepEveryMetric(plan.deployment().rawRetentionMillis());
  }

  /**
   * Holds every sample for a while, for as long as they fit in some memory. A longer range is held
   * for up to that much more, so that it can be asked for a little earlier too.
   */
  public void keepSpare(long millis, long maxBytes) {
    series.keepSpare(millis, maxBytes);
    retention.retainRawRows(millis);
    chains.forEach(
        (node, chain) -> chain.retain(retention.retainedMillis(plan.nodes().get(node), millis)));
  }

  /** Has old samples and the closed windows of long chains sealed on a disk. */
  public void sealInto(ChunkStore store) {
    chunks = store;
    series.sealInto(store);
    chains.values().forEach(chain -> chain.sealInto(store));
  }

  public Optional<ChunkStore> chunks() {
    return Optional.ofNullable(chunks);
  }

  public HistoryTrimmer trimmer() {
    return trimmer;
  }

  /** Returns the sealed chunks that it refers to. */
  public List<SealedChunk<?>> sealedChunks() {
    List<SealedChunk<?>> sealed = new ArrayList<>();
    series.forEachChunk(sealed::add);
    chains.values().forEach(chain -> chain.forEachChunk(sealed::add));
    return sealed;
  }

  /**
   * Says whether rows are being replayed that nobody reads yet. A kept result is then computed only
   * if its inputs are about to go.
   */
  public void setCatchingUp(boolean catchingUp) {
    this.catchingUp = catchingUp;
  }

  /**
   * Makes the rows added since the last call count: the results that they may change are dropped.
   */
  public void commit() {
    clock.commit(
        (source, changes) -> dependents.get(source).forEach(result -> result.invalidate(changes)));
  }

  /** Does the work that is due by an event time, then evicts what no reader needs from then on. */
  public void advanceTo(long eventTime) {
    long now = Math.max(clock.eventTime(), eventTime);
    commit();
    NavigableMap<Long, List<Results<?>>> due = new TreeMap<>();
    for (Results<?> each : results) {
      each.takeDue(
          now, catchingUp, time -> due.computeIfAbsent(time, key -> new ArrayList<>()).add(each));
    }
    due.forEach(
        (time, dueResults) -> {
          ExecutionContext context = begin(time);
          dueResults.forEach(each -> each.prepare(context));
          // Catching up over a long time must not pile up the results in between.
          results.forEach(each -> each.advanceTo(time));
        });
    if (now > clock.eventTime()) {
      results.forEach(each -> each.advanceTo(now));
      clock.advanceTo(now);
      // Every chain is built from the raw rows before any of those go.
      List<Source> swept = new ArrayList<>();
      for (Source source : sources.values()) {
        if (source.advance()) {
          swept.add(source);
        }
      }
      swept.forEach(Source::sweep);
      series.advance();
    }
    series.seal();
  }

  /** Frees the results that are shared but not kept. */
  public void endSharing() {
    results.forEach(Results::endSharing);
  }

  /** Starts an execution at a single time, in the runtime's own data context. */
  public ExecutionContext begin(long time) {
    return new ExecutionContext(data, Steps.at(time), QueryLimits.NONE);
  }

  public Plan plan() {
    return plan;
  }

  public long eventTime() {
    return clock.eventTime();
  }

  public Isolation isolation() {
    return clock.isolation;
  }

  public SeriesStore series() {
    return series;
  }

  /** Returns the event tables that the plan reads, by name. */
  public Map<String, Source> sources() {
    return sources;
  }

  public RowOperator rows(int node) {
    return nodes.get(node).rows();
  }

  public StateOperator states(int node) {
    return nodes.get(node).states();
  }

  /** Returns the chains, by node. */
  public Map<Integer, Chain> chains() {
    return chains;
  }

  /** Returns the matchers that all the rows of a chain pass. */
  public List<LabelMatcher> matchers(int chain) {
    return nodes.get(chain).matchers();
  }

  /** Returns the results that are kept across evaluations, by node. */
  public Map<Integer, Results<?>> keptResults() {
    return keptResults;
  }

  FlowNode node(int id) {
    return nodes.get(id);
  }

  StepCache stepCache() {
    return steps;
  }

  OperatorFactory newFactory() {
    return new OperatorFactory(series, sources, merges);
  }

  public long executions(int node) {
    return nodes.get(node).executions().get();
  }

  public long merges() {
    return merges.get();
  }

  /** Returns about how many bytes the step cache holds, which has a budget of its own. */
  public long cachedBytes() {
    return steps.bytes();
  }

  public long bytes() {
    long bytes = series.bytes() + operators.bytes() + tails.bytes();
    for (Source source : sources.values()) {
      bytes += source instanceof TableSource table ? table.bytes() : 0;
    }
    return bytes
        + chains.values().stream().mapToLong(Chain::bytes).sum()
        + results.stream().mapToLong(Results::bytes).sum()
        + transforms.stream().mapToLong(RowTransform::bytes).sum();
  }
}
