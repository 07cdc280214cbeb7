package com.example.clicks;

import io.asap.workload.EventTable;
import java.util.OptionalDouble;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.RelBuilder;

/** The table {@code clicks(ts, page, millis)}, whose rows arrive over time. */
public final class Clicks extends AbstractTable implements EventTable {
  /** Returns a stock builder over a schema with this table, and with its statistics. */
  public static RelBuilder builder() {
    SchemaPlus schema = Frameworks.createRootSchema(false);
    schema.add("clicks", new Clicks());
    RelBuilder builder =
        RelBuilder.create(Frameworks.newConfigBuilder().defaultSchema(schema).build());
    builder.getCluster().setMetadataProvider(ClickStatistics.PROVIDER);
    return builder;
  }

  @Override
  public String name() {
    return "clicks";
  }

  @Override
  public int timeColumn() {
    return 0;
  }

  @Override
  public OptionalDouble rowsPerSecond() {
    return OptionalDouble.of(5_000);
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return types
        .builder()
        .add("ts", SqlTypeName.TIMESTAMP, 3)
        .add("page", SqlTypeName.VARCHAR)
        .add("millis", SqlTypeName.DOUBLE)
        .build();
  }
}
