package io.asap.metadata;

import io.asap.accuracy.Guarantee;
import io.asap.coverage.Coverage;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.ChainedRelMetadataProvider;
import org.apache.calcite.rel.metadata.JaninoRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** A {@link RelMetadataQuery} that also knows the coverage of states and the error of columns. */
@API(status = API.Status.STABLE)
public final class AsapMetadataQuery extends RelMetadataQuery {
  private static final RelMetadataProvider SOURCE =
      ChainedRelMetadataProvider.of(List.of(RelMdCoverage.SOURCE, RelMdError.SOURCE));

  private final JaninoRelMetadataProvider handlers;

  /** Creates a query of some handlers, after which come ASAP's. */
  public AsapMetadataQuery(RelMetadataProvider provider) {
    super(JaninoRelMetadataProvider.of(provider));
    handlers =
        JaninoRelMetadataProvider.of(ChainedRelMetadataProvider.of(List.of(provider, SOURCE)));
  }

  /** Returns what the states of an operator or a group hold, or null if it yields rows. */
  @API(status = API.Status.INTERNAL)
  public @Nullable Coverage getCoverage(RelNode rel) {
    return handlers.revise(AsapMetadata.StateCoverage.Handler.class).getCoverage(rel, this);
  }

  /** Returns the bound on the error of a column, or null if none is proven. */
  public @Nullable Guarantee getError(RelNode rel, int column) {
    return handlers.revise(AsapMetadata.ColumnError.Handler.class).getError(rel, this, column);
  }
}
