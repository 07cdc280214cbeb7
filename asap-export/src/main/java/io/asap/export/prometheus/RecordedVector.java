package io.asap.export.prometheus;

import io.asap.export.prometheus.verify.RuleManifest;
import io.asap.memo.Group;
import io.asap.promql.PromqlPrinter;
import org.apache.calcite.rel.AbstractRelNode;
import org.jspecify.annotations.Nullable;

/** What a query reads from a new rule, in the place of a group. It exists only to be printed. */
final class RecordedVector extends AbstractRelNode implements PromqlPrinter.Verbatim {
  /**
   * A query on one rule's series.
   *
   * @param reachMillis how far back it reads the rule's series
   * @param comparison for a query that is not exact, it and what it stands for, with no filter
   */
  record Read(
      RecordingRule rule,
      String promql,
      long reachMillis,
      RuleManifest.@Nullable Texts comparison) {}

  final Read read;

  RecordedVector(Group group, Read read) {
    super(group.subset().getCluster(), group.subset().getTraitSet());
    this.rowType = group.rowType();
    this.read = read;
  }

  @Override
  public String promql() {
    return read.promql;
  }
}
