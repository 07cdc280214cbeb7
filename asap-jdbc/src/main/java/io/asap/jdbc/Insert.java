package io.asap.jdbc;

import io.asap.data.StoredTable;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.schema.Table;
import org.apache.calcite.util.Util;

/** Adds rows to a table or a metric of the workload: all of them, or none. */
record Insert(SharedWorkload workload, RelOptTable table, Fragment source) implements Fragment {
  @Override
  public Enumerable<Object[]> rows(DataContext data, Execution execution) {
    List<Object[]> rows = source.rows(data, execution).toList();
    rows.forEach(this::checkNulls);
    Table target = table.unwrapOrThrow(Table.class);
    if (target instanceof EventTable events) {
      rows.forEach(row -> SharedWorkload.complete(events, row));
    }
    // Such rows do not depend on those before them, and each of them is new.
    boolean waits =
        source instanceof ConstantRow
            && target instanceof StoredTable
            && execution.gather(rows, all -> workload.insert(target, all, new Execution(0, true)));
    long added = waits ? rows.size() : workload.insert(target, rows, execution);
    return Linq4j.singletonEnumerable(new Object[] {added});
  }

  private void checkNulls(Object[] row) {
    for (RelDataTypeField column : table.getRowType().getFieldList()) {
      if (row[column.getIndex()] == null && !column.getType().isNullable()) {
        throw new InputException(
            "%s.%s cannot be NULL; give a value".formatted(name(), column.getName()));
      }
    }
  }

  private String name() {
    return Util.last(table.getQualifiedName());
  }

  @Override
  public String explain(DataContext data, Execution execution) {
    return "Insert(table=[" + name() + "])\n" + source.explain(data, execution).indent(2);
  }
}
