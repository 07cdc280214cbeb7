package io.asap.cost;

import com.google.common.primitives.Doubles;
import io.asap.family.Parameters;
import io.asap.family.SketchFamily;
import io.asap.memo.Demands;
import io.asap.plan.CostModel;
import io.asap.rel.Members;
import io.asap.rel.Readout;
import io.asap.rel.ResultKind;
import io.asap.rel.SummaryAgg;
import io.asap.rel.TimeRange;
import io.asap.rel.WindowChain;
import io.asap.selection.Problem;
import io.asap.series.SeriesSelector;
import io.asap.time.Grid;
import io.asap.time.Schedule;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.jspecify.annotations.Nullable;

/** Turns predicted work and memory into cores, under one deployment's objective. */
final class PriceList implements CostModel.Prices {
  /** What work that nobody waits for counts when the objective is latency. */
  private static final double BACKGROUND_WEIGHT = 0.01;

  private final CostConstants constants;
  private final SizeEstimator sizes;
  private final WorkloadReads reads;
  private final Memory memory;
  private final Work work;
  private final double backgroundWeight;

  PriceList(Statistics statistics, CostConstants constants, Workload workload) {
    this.constants = constants;
    this.sizes = new SizeEstimator(statistics, workload);
    this.reads = new WorkloadReads(statistics, workload.queries());
    this.memory = new Memory(sizes, constants, workload.deployment(), reads);
    this.work = new Work(sizes, constants, memory);
    this.backgroundWeight =
        workload.deployment().objective() == Deployment.Objective.LATENCY ? BACKGROUND_WEIGHT : 1;
  }

  @Override
  public Problem.Price of(RelNode rel) {
    Traits traits = Traits.of(rel);
    double bytes = memory.of(rel, traits);
    return ResultKind.of(rel).isScheduled()
        ? price(
            scheduled(work.perEvaluation(rel, traits), traits), bytes + memory.kept(rel, traits))
        : price(cores(work.perSecond(rel, traits), traits.timing()), bytes);
  }

  @Override
  public Problem.Price ofSource(TableScan scan) {
    return price(cores(work.taking(sizes.of(scan)), Timing.INGESTION_TIME), memory.ofSource(scan));
  }

  /** To read a state takes as long as its size asks, and that is its producer's choice. */
  @Override
  public double ofReading(RelNode producer, RelNode consumer) {
    if (!(consumer instanceof Readout readout)) {
      return 0;
    }
    Parameters parameters = Traits.of(producer).parameters();
    double nanos = constants.of(readout.family(), parameters).reading(sizes.input(readout));
    return scheduled(nanos, Traits.of(readout));
  }

  /**
   * The finished steps of a template's binding are cached, so a refresh computes the newest, and a
   * request with other values computes them all.
   */
  @Override
  public Schedule computed(Query query) {
    Schedule asked = query.schedule();
    if (query.varying().isEmpty() || !asked.repeatsResults()) {
      return asked;
    }
    double newest = asked.newestOnly().perSecond();
    double browsing = newest + constants.get(Constant.BROWSED_SHARE) * asked.perSecond();
    return asked.withPerSecond(
        Doubles.min(asked.perSecond(), browsing, reads.bindings(query) * newest));
  }

  @Override
  public boolean holdsApart(RelNode filter, long reachMillis) {
    SeriesSelector selector = WorkloadReads.selector(filter);
    return selector != null && reads.isApart(selector, reachMillis);
  }

  /** The head reaches as far back as the whole range, so both hold the same samples. */
  @Override
  public boolean edgesMayPay(SummaryAgg build, Grid grid) {
    TimeRange range = exactRange(build);
    return range == null
        || work.leastWithEdges(build, range, grid) < work.fromRaw(build, range, range.slice());
  }

  /**
   * Only half of the memory counts as saved, since a reader of a shorter range may still hold the
   * newer windows. The wider chain is taken to be new, and to be filled at query time.
   */
  @Override
  public boolean narrowerMayPay(
      SummaryAgg build, WindowChain narrow, WindowChain wide, double perSecond) {
    TimeRange range = exactRange(build);
    if (range == null) {
      return true;
    }
    Traits traits = Traits.of(wide).with(Timing.QUERY_TIME, Lifetime.ACROSS_EVALUATIONS, null);
    double saved =
        (memory.perMilli(narrow, traits) / 2 - memory.perMilli(wide, traits))
            * paidMillis(narrow, range.slice().span().rangeMillis());
    double longerEdges =
        work.leastWithEdges(build, range, wide.grid())
            - work.leastWithEdges(build, range, narrow.grid());
    double nanosPerSecond = perSecond * Math.max(0, longerEdges) + work.perSecond(wide, traits);
    return price(cores(nanosPerSecond, Timing.QUERY_TIME), memory.of(wide, traits)).cost()
        >= price(0, Math.max(0, saved)).cost();
  }

  /** Returns the range that a build reads, unless its cost depends on the size of a sketch. */
  private static @Nullable TimeRange exactRange(SummaryAgg build) {
    return build.summary().family() instanceof SketchFamily
        ? null
        : Members.find(build.getInput(), TimeRange.class).orElse(null);
  }

  @Override
  public Problem.Price perMilliHeld(RelNode holder) {
    SeriesSelector selector = WorkloadReads.selector(holder);
    return price(
        0,
        selector == null
            ? memory.perMilli(holder, Traits.of(holder))
            : memory.perMilli(holder.getInput(0), Traits.of(holder)) * reads.share(selector));
  }

  @Override
  public long paidMillis(RelNode holder, long reachMillis) {
    return memory.paidMillis(holder, reachMillis);
  }

  private double scheduled(double nanos, Traits traits) {
    return cores(nanos * Demands.workSchedule(traits).perSecond(), traits.timing());
  }

  private double cores(double nanosPerSecond, @Nullable Timing timing) {
    return nanosPerSecond / 1e9 * (timing == Timing.INGESTION_TIME ? backgroundWeight : 1);
  }

  private Problem.Price price(double cores, double bytes) {
    double memoryCores = bytes / (1 << 30) * constants.get(Constant.CORES_PER_GIB);
    return new Problem.Price(cores + backgroundWeight * memoryCores, bytes);
  }
}
