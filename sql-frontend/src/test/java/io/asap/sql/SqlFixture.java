package io.asap.sql;

import io.asap.series.MetricTable;
import io.asap.workload.EventTable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.Frameworks;

/** An event table {@code e}, a plain table {@code d} and a metric {@code latency}. */
final class SqlFixture {
  static final MetricTable LATENCY = new MetricTable("latency");

  private SqlFixture() {}

  static LoweredSql lower(String sql) {
    SchemaPlus schema = Frameworks.createRootSchema(false);
    schema.add("e", new Events());
    schema.add("d", new Plain());
    schema.add("latency", LATENCY);
    return new SqlFrontend(schema).lower(sql);
  }

  static String plan(String sql) {
    return RelOptUtil.toString(lower(sql).rel()).replace("Logical", "").replace("\r", "");
  }

  private static class Plain extends AbstractTable {
    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types
          .builder()
          .add("ts", SqlTypeName.TIMESTAMP, 3)
          .add("k", SqlTypeName.VARCHAR)
          .nullable(true)
          .add("x", SqlTypeName.INTEGER)
          .nullable(true)
          .add("value", SqlTypeName.DOUBLE)
          .build();
    }
  }

  private static final class Events extends Plain implements EventTable {
    @Override
    public String name() {
      return "e";
    }

    @Override
    public int timeColumn() {
      return 0;
    }
  }
}
