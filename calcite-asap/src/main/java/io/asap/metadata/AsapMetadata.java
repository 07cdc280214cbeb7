package io.asap.metadata;

import io.asap.accuracy.Guarantee;
import io.asap.coverage.Coverage;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.Metadata;
import org.apache.calcite.rel.metadata.MetadataDef;
import org.apache.calcite.rel.metadata.MetadataHandler;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.jspecify.annotations.Nullable;

/** ASAP's kinds of metadata. Ask for them through {@link AsapMetadataQuery}. */
public final class AsapMetadata {
  private AsapMetadata() {}

  /** What the states that an operator yields hold. */
  public interface StateCoverage extends Metadata {
    MetadataDef<StateCoverage> DEF =
        MetadataDef.of(
            StateCoverage.class,
            StateCoverage.Handler.class,
            Types.lookupMethod(StateCoverage.class, "getCoverage"));

    @Nullable Coverage getCoverage();

    /** The handler's interface. */
    interface Handler extends MetadataHandler<StateCoverage> {
      @Nullable Coverage getCoverage(RelNode rel, RelMetadataQuery mq);
    }
  }

  /** The bound on the error of a column. */
  public interface ColumnError extends Metadata {
    MetadataDef<ColumnError> DEF =
        MetadataDef.of(
            ColumnError.class,
            ColumnError.Handler.class,
            Types.lookupMethod(ColumnError.class, "getError", int.class));

    @Nullable Guarantee getError(int column);

    /** The handler's interface. */
    interface Handler extends MetadataHandler<ColumnError> {
      @Nullable Guarantee getError(RelNode rel, RelMetadataQuery mq, int column);
    }
  }
}
