package io.asap.cost;

import io.asap.rel.OpaqueOperator;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;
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
    boolean isKnown =
        mq instanceof CostMetadataQuery
            ? !OpaqueOperator.isUsers(rel)
            : OpaqueOperator.isAsaps(rel);
    return isKnown ? rows(rel, mq) : rel.estimateRowCount(mq);
  }

  /** Most of ASAP's operators have one input, and Calcite's method for those would take them. */
  public Double getRowCount(SingleRel rel, RelMetadataQuery mq) {
    return getRowCount((RelNode) rel, mq);
  }

  private static double rows(RelNode rel, RelMetadataQuery mq) {
    if (mq instanceof CostMetadataQuery costs) {
      return (rel instanceof RelSubset ? costs.sizes().of(rel) : costs.sizes().own(rel)).rows();
    }
    Statistics statistics =
        rel.getCluster()
            .getPlanner()
            .getContext()
            .maybeUnwrap(Statistics.class)
            .orElse(Statistics.NONE);
    return new SizeEstimator(statistics, mq).own(rel).rows();
  }
}
