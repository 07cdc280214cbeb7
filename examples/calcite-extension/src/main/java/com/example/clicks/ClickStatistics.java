package com.example.clicks;

import java.util.List;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.metadata.BuiltInMetadata;
import org.apache.calcite.rel.metadata.ChainedRelMetadataProvider;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.metadata.MetadataDef;
import org.apache.calcite.rel.metadata.MetadataHandler;
import org.apache.calcite.rel.metadata.ReflectiveRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/** An ordinary metadata handler, which knows that the site has 40 pages. */
public final class ClickStatistics implements MetadataHandler<BuiltInMetadata.DistinctRowCount> {
  public static final RelMetadataProvider PROVIDER =
      ChainedRelMetadataProvider.of(
          List.of(
              ReflectiveRelMetadataProvider.reflectiveSource(
                  new ClickStatistics(), BuiltInMetadata.DistinctRowCount.Handler.class),
              DefaultRelMetadataProvider.INSTANCE));

  @Override
  public MetadataDef<BuiltInMetadata.DistinctRowCount> getDef() {
    return BuiltInMetadata.DistinctRowCount.DEF;
  }

  public Double getDistinctRowCount(
      TableScan scan, RelMetadataQuery mq, ImmutableBitSet key, RexNode predicate) {
    int page = scan.getRowType().getFieldNames().indexOf("page");
    return page >= 0 && key.equals(ImmutableBitSet.of(page)) ? 40.0 : null;
  }
}
