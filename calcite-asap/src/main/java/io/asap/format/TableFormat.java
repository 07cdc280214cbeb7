package io.asap.format;

import static io.asap.format.Coder.fields;

import com.google.common.base.Defaults;
import com.google.common.collect.Interners;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.linq4j.function.Function1;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a plan file. An event table is its columns. Any other brings its rows along if it
 * knows how many it has, as one read from files does; a database's table cannot be carried. A plan
 * file is passed around, so the columns that the plan does not read are blanked.
 */
final class TableFormat {
  private TableFormat() {}

  static Object write(RelOptTable table, ImmutableBitSet read) {
    List<String> path = table.getQualifiedName();
    RelDataType type = table.getRowType();
    EventTable events = table.unwrap(EventTable.class);
    ScannableTable stored = table.unwrap(ScannableTable.class);
    if (events != null) {
      return fields(
          "path",
          path,
          "type",
          type,
          "kind",
          events instanceof MetricTable ? "metric" : "events",
          "name",
          events.name(),
          "time",
          events.timeColumn());
    } else if (stored == null || stored.getStatistic().getRowCount() == null) {
      return fields("path", path, "type", type, "kind", "external");
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Encoder out = new Encoder(bytes)) {
      out.writeEach(
          stored.scan(DataContexts.EMPTY).select(blanking(table, read)).toList(), out::writeRow);
    }
    String rows = Base64.getEncoder().encodeToString(bytes.toByteArray());
    return fields("path", path, "type", type, "kind", "stored", "rows", rows);
  }

  /** Generated code unboxes a number that cannot be NULL even to pass it on, so that becomes 0. */
  private static Function1<@Nullable Object[], @Nullable Object[]> blanking(
      RelOptTable table, ImmutableBitSet read) {
    JavaTypeFactory java = new JavaTypeFactoryImpl();
    @Nullable Object[] blank =
        table.getRowType().getFieldList().stream()
            .map(
                column ->
                    java.getJavaClass(column.getType()) instanceof Class<?> type
                        ? Defaults.defaultValue(type)
                        : null)
            .toArray();
    return row -> {
      @Nullable Object[] kept = blank.clone();
      read.forEach(column -> kept[column] = row[column]);
      return kept;
    };
  }

  static RelOptTable read(JsonPart json) {
    RelDataType rowType = json.type();
    List<String> path = json.list("path", String.class);
    Table table =
        switch (json.text("kind")) {
          case "metric" -> new MetricTable(json.text("name"));
          case "events" -> new Events(rowType, json.text("name"), json.integer("time"));
          case "stored" -> new Stored(rowType, rows(json.text("rows")));
          default ->
              throw new InputException(
                  "the plan reads the table %s, which a plan file cannot carry; declare it with 'files', or use the local engine"
                      .formatted(String.join(".", path)));
        };
    return RelOptTableImpl.create(null, rowType, path, table, type -> null);
  }

  private static List<@Nullable Object[]> rows(String text) {
    Decoder in =
        Labels.decoder(
            new ByteArrayInputStream(Base64.getDecoder().decode(text)),
            Interners.newStrongInterner());
    List<@Nullable Object[]> rows = new ArrayList<>();
    in.readEach(() -> rows.add(in.readRow()));
    return rows;
  }

  private abstract static class Typed extends AbstractTable {
    private final RelDataType rowType;

    Typed(RelDataType rowType) {
      this.rowType = rowType;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types.copyType(rowType);
    }
  }

  private static final class Events extends Typed implements EventTable {
    private final String name;
    private final int timeColumn;

    Events(RelDataType rowType, String name, int timeColumn) {
      super(rowType);
      this.name = name;
      this.timeColumn = Objects.checkIndex(timeColumn, rowType.getFieldCount());
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public int timeColumn() {
      return timeColumn;
    }
  }

  private static final class Stored extends Typed implements ScannableTable {
    private final List<@Nullable Object[]> rows;

    Stored(RelDataType rowType, List<@Nullable Object[]> rows) {
      super(rowType);
      this.rows = rows;
    }

    @Override
    public Statistic getStatistic() {
      return Statistics.of(rows.size(), List.of());
    }

    @Override
    public Enumerable<@Nullable Object[]> scan(DataContext root) {
      return Linq4j.asEnumerable(rows);
    }
  }
}
