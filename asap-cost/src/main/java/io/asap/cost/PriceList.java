package io.asap.cost;

import io.asap.family.SketchFamily;
import io.asap.memo.Demands;
import io.asap.plan.CostModel;
import io.asap.rel.Members;
import io.asap.rel.Readout;
import io.asap.rel.ResultKind;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.TimeRange;
import io.asap.selection.Problem;
import io.asap.time.Grid;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.jspecify.annotations.Nullable;

/** Turns predicted work and memory into cores, under one deployment's objective. */
final class PriceList implements CostModel.Prices {
  private static final double NANOS_PER_SECOND = 1e9;
  private static final double GIBIBYTE = 1 << 30;

  /** What work that nobody waits for counts when the objective is latency. */
  private static final double BACKGROUND_WEIGHT = 0.01;

  private final Work work;
  private final Memory memory;
  private final Browsing browsing;
  private final HeldSeries held;
  private final Deployment deployment;
  private final double backgroundWeight;
  private final double coresPerByte;

  PriceList(Statistics statistics, CostConstants constants, Workload workload) {
    SizeEstimator sizes = SizeEstimator.of(statistics, workload);
    this.browsing = new Browsing(statistics, constants);
    this.held = new HeldSeries(statistics, workload);
    RetentionEstimate retention = new RetentionEstimate(workload);
    this.work = new Work(sizes, constants, retention);
    this.memory = new Memory(sizes, constants, workload.deployment(), retention);
    this.deployment = workload.deployment();
    this.backgroundWeight =
        deployment.objective() == Deployment.Objective.LATENCY ? BACKGROUND_WEIGHT : 1;
    this.coresPerByte = backgroundWeight * constants.get(Constant.CORES_PER_GIB) / GIBIBYTE;
  }

  @Override
  public Problem.Price of(RelNode rel) {
    Traits traits = Traits.of(rel);
    if (!ResultKind.of(rel).isScheduled()) {
      // Rows are stored as they arrive, whenever they are read.
      Timing timing = rel instanceof TableScan ? Timing.INGESTION_TIME : traits.timing();
      return price(cores(work.perSecond(rel, traits), timing), memory.ofUnscheduled(rel, traits));
    }
    return price(
        scheduled(work.perEvaluation(rel, traits), traits), memory.ofScheduled(rel, traits));
  }

  @Override
  public Problem.Price ofSource(TableScan scan) {
    return price(cores(work.taking(scan), Timing.INGESTION_TIME), memory.ofSource(scan));
  }

  @Override
  public double ofReading(RelNode producer, RelNode consumer) {
    return consumer instanceof Readout readout
        ? scheduled(work.reading(readout, Traits.of(producer).parameters()), Traits.of(consumer))
        : 0;
  }

  @Override
  public Schedule computed(Query query) {
    return browsing.computed(query);
  }

  @Override
  public boolean holdsApart(RelNode filter, long reachMillis) {
    return MetricFilter.of(filter).filter(found -> held.isApart(found, reachMillis)).isPresent();
  }

  /** The head reaches as far back as the whole range, so both hold the same samples. */
  @Override
  public boolean edgesMayPay(SummaryAgg build, Grid grid) {
    TimeRange range = Members.find(build.getInput(), TimeRange.class).orElse(null);
    if (range == null || build.summary().family() instanceof SketchFamily) {
      return true;
    }
    List<RelNode> edges = new ArrayList<>();
    for (Slice part : Slice.cut(range.slice().span(), grid)) {
      if (part.isEdge()) {
        RelNode rows = TimeRange.create(range.getInput(), range.timeColumn(), part);
        edges.add(SummaryAgg.create(rows, build.summary()));
      }
    }
    return treeWork(SummaryMerge.ofStates(edges)) < treeWork(build);
  }

  /** Returns the work of one evaluation of an operator and of all between it and the streams. */
  private double treeWork(RelNode input) {
    RelNode rel = Members.definition(input);
    if (!ResultKind.of(rel).isScheduled()) {
      return 0;
    }
    return work.perEvaluation(rel, Traits.of(rel).with(Timing.QUERY_TIME, Lifetime.NONE, null))
        + rel.getInputs().stream().mapToDouble(this::treeWork).sum();
  }

  @Override
  public Problem.Price perMilliHeld(RelNode holder) {
    MetricFilter filter = MetricFilter.of(holder).orElse(null);
    return price(
        0,
        filter == null
            ? memory.perMilli(holder, Traits.of(holder))
            : memory.perMilli(holder.getInput(0), Traits.of(holder)) * held.share(filter));
  }

  @Override
  public long paidMillis(RelNode holder, long reachMillis) {
    long millis = memory.paidMillis(holder, reachMillis);
    return ResultKind.of(holder) == ResultKind.STREAM
        ? Math.max(0, millis - memory.paidMillis(holder, deployment.rawRetentionMillis()))
        : millis;
  }

  private double scheduled(double nanos, Traits traits) {
    return cores(nanos * Demands.workSchedule(traits).perSecond(), traits.timing());
  }

  private double cores(double nanosPerSecond, @Nullable Timing timing) {
    return nanosPerSecond
        / NANOS_PER_SECOND
        * (timing == Timing.INGESTION_TIME ? backgroundWeight : 1);
  }

  private Problem.Price price(double cores, double bytes) {
    return new Problem.Price(cores + bytes * coresPerByte, bytes);
  }
}
