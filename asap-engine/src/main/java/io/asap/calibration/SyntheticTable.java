package io.asap.calibration;

import static java.util.stream.Collectors.toMap;

import io.asap.cost.SourceStatistics;
import io.asap.input.Quantities;
import io.asap.runtime.batch.Batch;
import io.asap.sql.SqlFrontend;
import io.asap.workload.EventTable;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;

/** The table {@code events}: its time {@code ts}, and then some columns. */
public record SyntheticTable(int rowsPerPeriod, long periodMillis, List<Column> columns)
    implements Synthetic {
  private static final String NAME = "events";

  /** A column, which has a number of distinct values. */
  public record Column(String name, Kind kind, int distinct) {
    Object draw(SplittableRandom random) {
      return switch (kind) {
        case TEXT -> name + "-" + random.nextInt(distinct);
        case SKEWED_TEXT -> name + "-" + zipf(random, distinct);
        case INTEGER -> (Object) (1000 + random.nextLong(distinct));
        case MEASURE -> (Object) Math.exp(random.nextGaussian());
      };
    }
  }

  public enum Kind {
    TEXT(SqlTypeName.VARCHAR),
    SKEWED_TEXT(SqlTypeName.VARCHAR),
    INTEGER(SqlTypeName.BIGINT),
    MEASURE(SqlTypeName.DOUBLE);

    private final SqlTypeName type;

    Kind(SqlTypeName type) {
      this.type = type;
    }
  }

  public static SyntheticTable of(int rows, String period, Column... columns) {
    return new SyntheticTable(rows, Quantities.millis(period), List.of(columns));
  }

  public static Column measure(String name) {
    return new Column(name, Kind.MEASURE, Integer.MAX_VALUE);
  }

  /** Returns one of some ranks, each about as likely as its reciprocal. */
  static long zipf(SplittableRandom random, int ranks) {
    return (long) Math.pow(ranks, random.nextDouble());
  }

  /** Returns the clauses that select the rows of the last minutes. */
  public static String last(int minutes) {
    return " FROM events WHERE ts <= CURRENT_TIMESTAMP"
        + (" AND ts > CURRENT_TIMESTAMP - INTERVAL '" + minutes + "' MINUTE(6) ");
  }

  @Override
  public EventTable table() {
    return new Table();
  }

  @Override
  public SourceStatistics statistics() {
    return SourceStatistics.ofTable(
        SourceStatistics.Origin.DECLARED,
        rowsPerPeriod * 1000.0 / periodMillis,
        columns.stream().collect(toMap(Column::name, column -> (double) column.distinct)),
        columns.stream()
            .collect(toMap(Column::name, column -> column.kind == Kind.SKEWED_TEXT ? 1.0 : 0.0)));
  }

  @Override
  public Synthetic.Stream start() {
    SplittableRandom random = new SplittableRandom(1);
    return time -> {
      Object[][] rows = new Object[rowsPerPeriod][1 + columns.size()];
      for (int i = 0; i < rows.length; i++) {
        rows[i][0] = time - (rows.length - 1 - i) * periodMillis / rows.length;
        for (int column = 0; column < columns.size(); column++) {
          rows[i][1 + column] = columns.get(column).draw(random);
        }
      }
      return new Batch(
          rows.length,
          runtime -> {
            for (Object[] row : rows) {
              runtime.addRow(NAME, row);
            }
          });
    };
  }

  @Override
  public RelNode lower(String query) {
    SchemaPlus schema = CalciteSchema.createRootSchema(false, false).plus();
    schema.add(NAME, table());
    return new SqlFrontend(schema).lower(query).rel();
  }

  private final class Table extends AbstractTable implements EventTable {
    @Override
    public String name() {
      return NAME;
    }

    @Override
    public int timeColumn() {
      return 0;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      RelDataTypeFactory.Builder row = types.builder().add("ts", SqlTypeName.TIMESTAMP, 3);
      columns.forEach(column -> row.add(column.name, column.kind.type));
      return row.build();
    }
  }
}
