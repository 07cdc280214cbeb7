package io.asap.cost;

import io.asap.rel.OpaqueOperator;
import io.asap.rel.PartitionedSort;
import io.asap.rel.RawDataMerge;
import io.asap.rel.Readout;
import io.asap.rel.Subquery;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.TimeRange;
import io.asap.rel.WindowChain;
import java.util.List;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.BuiltInMetadata;
import org.apache.calcite.rel.metadata.MetadataDef;
import org.apache.calcite.rel.metadata.MetadataHandler;
import org.apache.calcite.rel.metadata.ReflectiveRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;

/**
 * The row counts of ASAP's operators, as Calcite's metadata. That of a chain of states is per
 * window. In a planner of the user's, the {@link Statistics} are those in its context.
 */
public final class RelMdAsapRowCount implements MetadataHandler<BuiltInMetadata.RowCount> {
  static final RelMetadataProvider SOURCE =
      ReflectiveRelMetadataProvider.reflectiveSource(
          new RelMdAsapRowCount(), BuiltInMetadata.RowCount.Handler.class);

  @Override
  public MetadataDef<BuiltInMetadata.RowCount> getDef() {
    return BuiltInMetadata.RowCount.DEF;
  }

  public Double getRowCount(RelNode rel, RelMetadataQuery mq) {
    return mq instanceof CostMetadataQuery && !OpaqueOperator.isUsers(rel)
        ? rows(rel, mq)
        : rel.estimateRowCount(mq);
  }

  public Double getRowCount(TimeRange rel, RelMetadataQuery mq) {
    return rows(rel, mq);
  }

  public Double getRowCount(RawDataMerge rel, RelMetadataQuery mq) {
    return rows(rel, mq);
  }

  public Double getRowCount(WindowChain rel, RelMetadataQuery mq) {
    return rows(rel, mq);
  }

  public Double getRowCount(SummaryAgg rel, RelMetadataQuery mq) {
    return rows(rel, mq);
  }

  public Double getRowCount(SummaryMerge rel, RelMetadataQuery mq) {
    return rows(rel, mq);
  }

  public Double getRowCount(Readout rel, RelMetadataQuery mq) {
    return rows(rel, mq);
  }

  public Double getRowCount(Subquery rel, RelMetadataQuery mq) {
    return rows(rel, mq);
  }

  public Double getRowCount(PartitionedSort rel, RelMetadataQuery mq) {
    return rows(rel, mq);
  }

  private static double rows(RelNode rel, RelMetadataQuery mq) {
    if (mq instanceof CostMetadataQuery costs) {
      return (rel instanceof RelSubset ? costs.sizes().shared(rel) : costs.sizes().own(rel)).rows();
    }
    Statistics statistics =
        rel.getCluster()
            .getPlanner()
            .getContext()
            .maybeUnwrap(Statistics.class)
            .orElse(Statistics.NONE);
    return new SizeEstimator(statistics, List.of(), any -> mq).own(rel).rows();
  }
}
