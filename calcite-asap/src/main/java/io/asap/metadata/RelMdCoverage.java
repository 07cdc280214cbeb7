package io.asap.metadata;

import io.asap.coverage.Coverage;
import io.asap.trait.StateType;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.MetadataDef;
import org.apache.calcite.rel.metadata.ReflectiveRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.jspecify.annotations.Nullable;

/** Derives the {@link Coverage} of operators and groups that yield states. */
public final class RelMdCoverage implements AsapMetadata.StateCoverage.Handler {
  static final RelMetadataProvider SOURCE =
      ReflectiveRelMetadataProvider.reflectiveSource(
          new RelMdCoverage(), AsapMetadata.StateCoverage.Handler.class);

  @Override
  public MetadataDef<AsapMetadata.StateCoverage> getDef() {
    return AsapMetadata.StateCoverage.DEF;
  }

  @Override
  public @Nullable Coverage getCoverage(RelNode rel, RelMetadataQuery mq) {
    return StateType.familyOf(rel).isPresent() ? Coverage.of(rel) : null;
  }
}
