package io.asap.cost;

import com.google.common.collect.ImmutableList;
import java.util.List;
import org.apache.calcite.rel.metadata.ChainedRelMetadataProvider;
import org.apache.calcite.rel.metadata.JaninoRelMetadataProvider;
import org.apache.calcite.rel.metadata.MetadataHandler;
import org.apache.calcite.rel.metadata.RelMdRowCount;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;

/**
 * What the cost model asks. The user's handlers answer first. ASAP's row counts come next, in the
 * place of Calcite's defaults, which know nothing of rates, labels or skew.
 */
final class CostMetadataQuery extends RelMetadataQuery {
  private final SizeEstimator sizes;

  CostMetadataQuery(RelMetadataProvider users, SizeEstimator sizes) {
    super(JaninoRelMetadataProvider.of(new Handlers(users)));
    this.sizes = sizes;
  }

  SizeEstimator sizes() {
    return sizes;
  }

  private static final class Handlers extends ChainedRelMetadataProvider {
    Handlers(RelMetadataProvider users) {
      super(ImmutableList.of(users, RelMdAsapRowCount.SOURCE));
    }

    @Override
    public List<MetadataHandler<?>> handlers(Class<? extends MetadataHandler<?>> kind) {
      return super.handlers(kind).stream()
          .filter(handler -> handler.getClass() != RelMdRowCount.class)
          .toList();
    }
  }
}
