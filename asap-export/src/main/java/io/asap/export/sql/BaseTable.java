package io.asap.export.sql;

import static java.util.stream.Collectors.joining;

import io.asap.data.StoredTable;
import io.asap.normalize.Rewrites;
import io.asap.rollup.RollUp;
import io.asap.workload.ArchivedTable;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.BiFunction;
import org.apache.calcite.adapter.jdbc.JdbcTable;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.impl.AbstractTable;

/** A table of the user's, as a stream of events in one of its time columns. */
final class BaseTable extends AbstractTable implements ArchivedTable {
  private final String name;
  private final List<String> path;
  private final RelDataType rowType;
  private final int timeColumn;
  private final OptionalDouble rowsPerSecond;

  BaseTable(
      SqlEngine engine, String name, TableScan scan, int timeColumn, OptionalDouble rowsPerSecond) {
    this.name = name;
    this.path = pathOf(engine, scan);
    this.rowType = scan.getRowType();
    this.timeColumn = timeColumn;
    this.rowsPerSecond = rowsPerSecond;
  }

  /** Returns the database's name for a table. A file stands for a table in the default schema. */
  static List<String> pathOf(SqlEngine engine, TableScan scan) {
    RelOptTable table = scan.getTable();
    return RollUp.of(scan)
        .map(rollUp -> List.of(SqlEngine.SCHEMA, rollUp.name()))
        .or(() -> table.maybeUnwrap(BaseTable.class).map(base -> base.path))
        .or(
            () ->
                table
                    .maybeUnwrap(JdbcTable.class)
                    .map(own -> List.of(own.jdbcSchemaName, own.jdbcTableName)))
        .or(
            () ->
                table
                    .maybeUnwrap(StoredTable.class)
                    .map(
                        file ->
                            List.of(
                                engine == SqlEngine.POSTGRESQL ? "public" : "main", file.name())))
        .orElseGet(table::getQualifiedName);
  }

  static String quoted(List<String> path) {
    return path.stream().map(SqlText::name).collect(joining("."));
  }

  /** Returns the base table of an operator that reads only one. */
  static BaseTable below(RelNode rel) {
    return rel instanceof TableScan scan
        ? scan.getTable().unwrapOrThrow(BaseTable.class)
        : below(rel.getInput(0));
  }

  /**
   * Replaces each scan right below a filter by the base table that a function gives for it, if any.
   */
  static RelNode bind(RelNode query, BiFunction<Filter, TableScan, Optional<BaseTable>> tables) {
    return Rewrites.bottomUp(
        query,
        node ->
            node instanceof Filter filter && filter.getInput() instanceof TableScan scan
                ? tables
                    .apply(filter, scan)
                    .map(
                        table ->
                            node.copy(node.getTraitSet(), List.of(table.scan(node.getCluster()))))
                    .orElse(node)
                : node);
  }

  String quoted() {
    return quoted(path);
  }

  List<String> path() {
    return path;
  }

  String timeName() {
    return rowType.getFieldNames().get(timeColumn);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public int timeColumn() {
    return timeColumn;
  }

  @Override
  public OptionalDouble rowsPerSecond() {
    return rowsPerSecond;
  }

  @Override
  public double nanosPerRow() {
    return 0;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return types.copyType(rowType);
  }
}
