package io.asap.data;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.type.SqlTypeName;

/** The types of column that a file can hold. */
public enum ColumnType {
  BIGINT,
  DOUBLE,
  BOOLEAN,
  TIMESTAMP,
  VARCHAR;

  RelDataType toSql(RelDataTypeFactory types) {
    return this == TIMESTAMP
        ? types.createSqlType(SqlTypeName.TIMESTAMP, 3)
        : types.createSqlType(SqlTypeName.valueOf(name()));
  }
}
