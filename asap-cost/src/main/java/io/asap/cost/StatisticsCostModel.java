package io.asap.cost;

import io.asap.plan.CostModel;
import io.asap.workload.Workload;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apiguardian.api.API;

/** Prices operators by the rows and states that statistics predict for them. */
@API(status = API.Status.STABLE)
public final class StatisticsCostModel implements CostModel {
  /** The row counts of ASAP's operators, to be put before Calcite's in another planner. */
  public static final RelMetadataProvider ROW_COUNTS = RelMdAsapRowCount.SOURCE;

  private final Statistics statistics;
  private final CostConstants constants;

  public StatisticsCostModel(Statistics statistics) {
    this(statistics, CostConstants.DEFAULT);
  }

  @API(status = API.Status.INTERNAL)
  public StatisticsCostModel(Statistics statistics, CostConstants constants) {
    this.statistics = statistics;
    this.constants = constants;
  }

  /** Returns how many rows one evaluation of a query is predicted to yield. */
  @API(status = API.Status.INTERNAL)
  public double rows(RelNode query) {
    return new SizeEstimator(statistics, (RelMetadataQuery) null).of(query).rows();
  }

  @API(status = API.Status.INTERNAL)
  @Override
  public Prices prices(Workload workload) {
    return new PriceList(statistics, constants, workload);
  }
}
