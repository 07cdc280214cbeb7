package io.asap.workload;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.schema.Table;
import org.apiguardian.api.API;

/**
 * A table whose rows arrive over time. The runtime is given its rows; any other table is read
 * through Calcite at each evaluation.
 *
 * <p>A row is an {@code Object[]} in Calcite's internal form, so a timestamp is a {@code Long}.
 */
@API(status = API.Status.STABLE)
public interface EventTable extends Table {
  /** Returns the name by which rows, statistics and evidence refer to this table. */
  String name();

  /** Returns the position of the {@code TIMESTAMP(3) NOT NULL} column that holds event time. */
  int timeColumn();

  /**
   * Returns how many rows arrive in a second, if that is known. Calcite's {@code Statistic} has
   * only a row count, which says nothing of a window.
   */
  default OptionalDouble rowsPerSecond() {
    return OptionalDouble.empty();
  }

  /** Returns a scan of this table by its bare name, the same for every front end. */
  default RelNode scan(RelOptCluster cluster) {
    RelDataType rowType = getRowType(cluster.getTypeFactory());
    return LogicalTableScan.create(
        cluster,
        RelOptTableImpl.create(null, rowType, List.of(name()), this, table -> null),
        List.of());
  }

  /** Returns the event table that a scan reads, if it reads one. */
  @API(status = API.Status.INTERNAL)
  static Optional<EventTable> of(TableScan scan) {
    return scan.getTable().maybeUnwrap(EventTable.class);
  }
}
