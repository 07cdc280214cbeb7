package io.asap.runtime.dataflow;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.asap.coverage.ChainIdentity;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.rel.ResultKind;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.execution.QueryLimits;
import io.asap.runtime.execution.RangeAnswer;
import io.asap.runtime.execution.ReadSet;
import io.asap.runtime.execution.Snapshot;
import io.asap.runtime.operator.RowOperator;
import io.asap.series.LabelMatcher;
import io.asap.time.Slice;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.calcite.DataContext;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;

/**
 * A query that reads what a running plan holds. It adds no work to ingestion, so it needs no
 * closing, and threads may evaluate it side by side with each other and with the writer.
 */
public final class AttachedQuery {
  /** About what an operator takes, with its expressions and its part of the algebra. */
  private static final int NODE_BYTES = 1500;

  private final Dataflow host;
  private final OperatorFactory operators;
  private final RowOperator root;
  private final Set<String> tables;
  private final long aheadMillis;
  private final Consumer<ReadSet> checks;
  private int ownNodes;

  private AttachedQuery(
      Dataflow host, Function<AttachedQuery, FlowNode> compile, Consumer<ReadSet> checks) {
    this.host = host;
    this.operators = host.newFactory();
    this.checks = checks;
    FlowNode node = compile.apply(this);
    this.root = host.stepCache().of(node, 0);
    this.tables = node.tables();
    this.aheadMillis = node.dependencies().aheadMillis();
  }

  /**
   * Returns a query of the plan with other matchers. The nodes that have none of them are the
   * plan's own, so every binding reads what those keep.
   *
   * @param binding for each parameter, the matcher that takes its place
   * @param checks may add warnings, knowing which times were read
   * @return nothing if the plan keeps windows of only the rows that pass a parameter
   */
  public static Optional<AttachedQuery> bind(
      Dataflow host,
      PlannedQuery query,
      Map<LabelMatcher, LabelMatcher> binding,
      Consumer<ReadSet> checks) {
    Binder binder = new Binder(host, binding);
    return binder.isBound(query.node()) && binder.bindsChain
        ? Optional.empty()
        : Optional.of(
            new AttachedQuery(
                host, attached -> attached.bind(query.node(), binder, new HashMap<>()), checks));
  }

  /**
   * Returns any query, given as operators at query time. Its chains must be the plan's.
   *
   * @param planned finds the query of the plan whose answer an operator yields, if there is one
   */
  public static AttachedQuery of(
      Dataflow host, RelNode rel, Function<RelNode, Optional<PlannedQuery>> planned) {
    Multiset<RelNode> readers = HashMultiset.create();
    countReaders(rel, readers);
    return new AttachedQuery(
        host, attached -> attached.compile(rel, planned, readers, new HashMap<>()), reads -> {});
  }

  private static void countReaders(RelNode rel, Multiset<RelNode> readers) {
    if (readers.add(rel, 1) == 0) {
      rel.getInputs().forEach(input -> countReaders(input, readers));
    }
  }

  private FlowNode bind(int id, Binder binder, Map<Integer, FlowNode> done) {
    FlowNode flow = binder.isBound(id) ? done.get(id) : host.node(id);
    if (flow == null) {
      PlanNode node = host.plan().nodes().get(id);
      ownNodes++;
      flow =
          OperatorFactory.describe(
              binder.relOf(id),
              node.inputs().stream().map(input -> bind(input, binder, done)).toList());
      flow =
          node.kind() == ResultKind.ROWS
              ? host.rows(node, flow, operators)
              : node.kind() == ResultKind.STATE ? operators.states(flow) : flow;
      flow = Dataflow.isMaterialized(node) ? Sharing.of(flow) : flow;
      done.put(id, flow);
    }
    return flow;
  }

  private FlowNode compile(
      RelNode rel,
      Function<RelNode, Optional<PlannedQuery>> planned,
      Multiset<RelNode> readers,
      Map<RelNode, FlowNode> done) {
    FlowNode flow = done.get(rel);
    if (flow != null) {
      return flow;
    }
    ResultKind kind = ResultKind.of(rel);
    Optional<PlannedQuery> same = planned.apply(rel);
    if (same.isPresent()) {
      flow = host.node(same.get().node());
    } else if (rel instanceof SummaryTumblingWindowChain chain) {
      flow =
          host.node(
              requireNonNull(
                      host.plan().chains().get(ChainIdentity.of(chain)),
                      "the running plan keeps no such chain")
                  .id());
    } else if (rel instanceof SummaryMerge merge && planned(merge).isPresent()) {
      flow = host.node(planned(merge).orElseThrow().id());
    } else {
      ownNodes++;
      flow =
          OperatorFactory.describe(
              rel,
              rel.getInputs().stream()
                  .map(input -> compile(input, planned, readers, done))
                  .toList());
      flow =
          switch (kind) {
            case ROWS -> operators.rows(flow, UnaryOperator.identity());
            case STATE -> operators.states(flow);
            default -> rel instanceof TableScan ? flow.with(SourceDependencies.NONE) : flow;
          };
      flow = readers.count(rel) > 1 ? Sharing.of(flow) : flow;
    }
    done.put(rel, flow);
    return flow;
  }

  /** Finds the plan's own merge of the same whole windows, whose layout saves most of the work. */
  private Optional<PlanNode> planned(SummaryMerge merge) {
    Slice slice = merge.slice();
    if (slice == null || slice.part() != Slice.Part.WHOLE_WINDOWS) {
      return Optional.empty();
    }
    ChainIdentity chain = ChainIdentity.of((SummaryTumblingWindowChain) merge.getInput(0));
    return host.plan().nodes().stream()
        .filter(
            node ->
                node.rel() instanceof SummaryMerge own
                    && !node.isKept()
                    && slice.equals(own.slice())
                    && Objects.equals(own.buckets(), merge.buckets())
                    && chain.equals(ChainIdentity.of((SummaryTumblingWindowChain) own.getInput(0))))
        .findFirst();
  }

  /**
   * Answers the query at some steps, from whole writes, among them all that are done.
   *
   * @throws UnavailableException if it needs rows that the runtime does not hold
   * @throws CancellationException at the deadline, or when the data context's cancel flag is up
   */
  public RangeAnswer evaluate(Steps steps, DataContext data, QueryLimits limits) {
    TimeLimits.check(steps.first());
    TimeLimits.check(steps.last());
    if (host.isolation().isWriter()) {
      host.commit();
    }
    return host.isolation()
        .read(
            new Snapshot.Scope(tables, steps.last() + aheadMillis),
            limits,
            snapshot -> evaluate(new ExecutionContext(data, steps, limits, snapshot)));
  }

  private RangeAnswer evaluate(ExecutionContext context) {
    Supplier<Batch> query = () -> root.collect(context).compact();
    Batch batch = host.chunks().map(chunks -> chunks.reading(query)).orElseGet(query);
    checks.accept(context.reads());
    return new RangeAnswer(context.steps(), batch, context.reads());
  }

  /** Returns about how many bytes its own operators hold now. */
  public long bytes() {
    return (long) NODE_BYTES * ownNodes + operators.bytes();
  }
}
