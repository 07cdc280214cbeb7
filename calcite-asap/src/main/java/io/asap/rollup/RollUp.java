package io.asap.rollup;

import com.google.common.collect.ImmutableSortedSet;
import io.asap.function.TimeBuckets;
import io.asap.time.Durations;
import io.asap.time.Grid;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * A table with a row for each window and key of an event table. Expressions are named by their
 * {@linkplain Digests digests}, so that a database can hold this description beside the rows.
 *
 * @param table the name of the event table
 * @param states the aggregates that it has a column for
 * @param rowsPerWindow its predicted rows in one window
 * @param eventsPerWindow the event table's
 */
public record RollUp(
    String table,
    Grid grid,
    Set<String> keys,
    Set<String> conditions,
    Set<String> states,
    double rowsPerWindow,
    double eventsPerWindow) {
  /** The column with the first time that a row's window holds. */
  public static final String WINDOW = "window_start";

  public RollUp {
    keys = ImmutableSortedSet.copyOf(keys);
    conditions = ImmutableSortedSet.copyOf(conditions);
    states = ImmutableSortedSet.copyOf(states);
  }

  /** Returns a name that stays the same when states come and go. */
  public String name() {
    String words =
        table.substring(table.lastIndexOf('.') + 1)
            + " "
            + Durations.format(grid.widthMillis())
            + (keys.isEmpty() ? "" : " by " + Digests.columnsIn(String.join(" ", keys)));
    return Digests.identifier(
        words, String.join("\n", table, grid.toString(), keys.toString(), conditions.toString()));
  }

  /** Returns the names of the columns: the window, the keys, and then the states. */
  public List<String> columns() {
    return Stream.concat(
            Stream.of(WINDOW), Stream.concat(keys.stream(), states.stream()).map(Digests::column))
        .toList();
  }

  /** Returns the first time of some window. */
  public long originMillis() {
    return (grid.phaseMillis() + 1) % grid.widthMillis();
  }

  RollUp withStates(Set<String> others) {
    return new RollUp(table, grid, keys, conditions, others, rowsPerWindow, eventsPerWindow);
  }

  /** Returns how many rows a range takes: its windows, and on average half a window at each end. */
  double rowsRead(double rangeMillis) {
    double windows = rangeMillis / grid.widthMillis();
    return windows * rowsPerWindow + Math.min(1, windows) * eventsPerWindow;
  }

  /** Returns the start of a time's window. */
  RexNode windowOf(RexBuilder rex, RexNode time) {
    return TimeBuckets.windowStart(rex, time, grid.widthMillis(), originMillis());
  }

  /** Returns a scan, given the types of its columns by name. Any other has the type ANY. */
  TableScan scan(RelOptCluster cluster, Map<String, RelDataType> types) {
    RelDataTypeFactory.Builder columns = cluster.getTypeFactory().builder();
    RelDataType any = cluster.getTypeFactory().createSqlType(SqlTypeName.ANY);
    columns().forEach(column -> columns.add(column, types.getOrDefault(column, any)));
    RelDataType rowType = columns.build();
    Table stored = new Stored(this, rowType);
    return LogicalTableScan.create(
        cluster,
        RelOptTableImpl.create(null, rowType, List.of(name()), stored, type -> null),
        List.of());
  }

  /** Returns the roll-up that an operator scans, if it scans one. */
  public static Optional<RollUp> of(RelNode rel) {
    return rel instanceof TableScan scan
        ? scan.getTable().maybeUnwrap(Stored.class).map(stored -> stored.rollUp)
        : Optional.empty();
  }

  private static final class Stored extends AbstractTable {
    private final RollUp rollUp;
    private final RelDataType rowType;

    Stored(RollUp rollUp, RelDataType rowType) {
      this.rollUp = rollUp;
      this.rowType = rowType;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return rowType;
    }
  }
}
