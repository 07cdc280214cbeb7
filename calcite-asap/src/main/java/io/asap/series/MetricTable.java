package io.asap.series;

import io.asap.workload.EventTable;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apiguardian.api.API;

/**
 * A metric as a table {@code (labels MAP, ts TIMESTAMP(3), val DOUBLE)}. The labels are {@link
 * Labels} and include the metric's name. A NULL value marks its series as stale.
 */
@API(status = API.Status.STABLE)
public final class MetricTable extends AbstractTable implements EventTable {
  public static final int LABELS = 0;
  public static final int TIME = 1;
  public static final int VALUE = 2;

  /** Prometheus's staleness marker, a NaN of its own, which a row holds as NULL. */
  public static final double STALE = Double.longBitsToDouble(0x7ff0000000000002L);

  /** The samples of every metric, for a selector that does not fix the name. */
  @API(status = API.Status.INTERNAL)
  public static final MetricTable ALL = new MetricTable("*");

  private final String name;

  public MetricTable(String name) {
    this.name = name;
  }

  static RelDataType labelsType(RelDataTypeFactory types) {
    RelDataType text = types.createSqlType(SqlTypeName.VARCHAR);
    return types.createMapType(text, text);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public int timeColumn() {
    return TIME;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return types
        .builder()
        .add("labels", labelsType(types))
        .add("ts", SqlTypeName.TIMESTAMP, 3)
        .add("val", SqlTypeName.DOUBLE)
        .nullable(true)
        .build();
  }
}
