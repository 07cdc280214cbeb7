package io.asap.metadata;

import static java.util.Objects.requireNonNull;

import io.asap.accuracy.Claim;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.EvidenceMode;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Summarized;
import io.asap.accuracy.Term;
import io.asap.contract.Conversion;
import io.asap.contract.ErrorContract;
import io.asap.contract.MeasureFacts;
import io.asap.contract.Prover;
import io.asap.family.Parameters;
import io.asap.rel.Members;
import io.asap.rel.SummaryEstimate;
import io.asap.trait.ColumnMetrics;
import io.asap.trait.Traits;
import io.asap.workload.Workload;
import java.util.List;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.MetadataDef;
import org.apache.calcite.rel.metadata.MetadataHandler;
import org.apache.calcite.rel.metadata.ReflectiveRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the error of a column from the sketches below it. Evidence is that of the {@link Workload}
 * in the planner's context.
 */
public final class RelMdError implements MetadataHandler<AsapMetadata.ColumnError> {
  static final RelMetadataProvider SOURCE =
      ReflectiveRelMetadataProvider.reflectiveSource(
          new RelMdError(), AsapMetadata.ColumnError.Handler.class);

  @Override
  public MetadataDef<AsapMetadata.ColumnError> getDef() {
    return AsapMetadata.ColumnError.DEF;
  }

  /** The members of a group differ in their error. */
  public @Nullable Guarantee getError(RelSubset group, RelMetadataQuery mq, int column) {
    return null;
  }

  public @Nullable Guarantee getError(SummaryEstimate readout, RelMetadataQuery mq, int column) {
    ErrorMetric metric = Traits.of(readout).metrics().get(column);
    Parameters size = Traits.of(Members.definition(readout.getInput())).parameters();
    if (metric == ErrorMetric.EXACT) {
      return Guarantee.EXACT;
    } else if (size.equals(Parameters.NONE)) {
      return null;
    }
    Prover prover = prover(readout);
    Summarized data = prover.summarized(readout.getInput());
    Claim<Guarantee> bound =
        Conversion.of(
            readout.family().bound(size, readout.statistic(), data),
            metric,
            data,
            MeasureFacts.of(readout.statistic(), data));
    return bound.basis().isKnown() ? bound.value() : null;
  }

  /** Any other operator adds up the terms of its {@link ErrorContract}. */
  public @Nullable Guarantee getError(RelNode rel, RelMetadataQuery mq, int column) {
    AsapMetadataQuery asap = (AsapMetadataQuery) mq;
    List<ColumnMetrics> inputs =
        rel.getInputs().stream()
            .map(input -> Traits.of(Members.definition(input)).metrics())
            .toList();
    ColumnMetrics metrics = Traits.of(rel).metrics();
    ErrorContract contract =
        ErrorContract.of(
            rel,
            metrics,
            (input, index, metric) -> inputs.get(input).get(index) == metric,
            prover(rel),
            EvidenceMode.PROVEN);
    for (Ord<RelNode> input : Ord.zip(rel.getInputs())) {
      for (int index = 0; index < input.e.getRowType().getFieldCount(); index++) {
        Guarantee read = asap.getError(input.e, index);
        if (read == null
            || (!read.isExact() && contract.inputs().get(input.i).get(index) != read.metric())) {
          return null;
        }
      }
    }
    double error = 0;
    double failure = 0;
    for (Term term : contract.terms().getOrDefault(column, List.of())) {
      Guarantee read = requireNonNull(asap.getError(rel.getInput(term.input()), term.column()));
      if (read.error() > term.cap()) {
        return null;
      }
      error += term.factor() * read.error();
      failure += read.failureProbability() == 0 ? 0 : term.values() * read.failureProbability();
    }
    return error == 0 ? Guarantee.EXACT : new Guarantee(metrics.get(column), error, failure);
  }

  private static Prover prover(RelNode rel) {
    return new Prover(
        rel.getCluster()
            .getPlanner()
            .getContext()
            .maybeUnwrap(Workload.class)
            .map(Workload::evidence)
            .orElse(Evidence.NONE));
  }
}
