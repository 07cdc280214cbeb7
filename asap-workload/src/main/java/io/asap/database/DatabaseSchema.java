package io.asap.database;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.asap.sql.WorkloadTypeSystem;
import io.asap.sql.postgresql.PostgresZones;
import io.asap.workload.InputException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.calcite.adapter.java.AbstractQueryableTable;
import org.apache.calcite.adapter.jdbc.JdbcConvention;
import org.apache.calcite.adapter.jdbc.JdbcSchema;
import org.apache.calcite.adapter.jdbc.JdbcTable;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.linq4j.QueryProvider;
import org.apache.calcite.linq4j.Queryable;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.Prepare;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableModify;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.ModifiableTable;
import org.apache.calcite.schema.Schema;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.Schemas;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.TranslatableTable;
import org.apache.calcite.schema.lookup.Lookup;
import org.apache.calcite.sql.SqlDialect;
import org.apache.calcite.sql.SqlDialectFactoryImpl;
import org.apache.calcite.sql.dialect.PostgresqlSqlDialect;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's view of a database, with each decimal as wide as the database has it. Calcite alone
 * would cut them to 19 digits, and give the scale 0 to one that declares none.
 */
final class DatabaseSchema extends JdbcSchema {
  private static final RelDataTypeSystem TYPE_SYSTEM = new WorkloadTypeSystem();

  private final Lookup<Table> tables;

  DatabaseSchema(
      DataSource pool,
      JdbcConvention convention,
      @Nullable String catalog,
      @Nullable String schema) {
    super(pool, convention.dialect, convention, catalog, schema);
    tables = super.tables().map((table, name) -> new WideTable((JdbcTable) table));
  }

  /** Returns how to write SQL for a database. Calcite would cut a cast's type to 19 digits too. */
  static JdbcConvention convention(SchemaPlus root, String name, DataSource pool) {
    SqlDialect dialect = createDialect(SqlDialectFactoryImpl.INSTANCE, pool);
    if (dialect instanceof PostgresqlSqlDialect) {
      dialect =
          new PostgresqlSqlDialect(
              PostgresqlSqlDialect.DEFAULT_CONTEXT.withDataTypeSystem(TYPE_SYSTEM));
    }
    return new Convention(dialect, Schemas.subSchemaExpression(root, name, JdbcSchema.class), name);
  }

  /**
   * Takes the place of a model's schema, if that is Calcite's own, to which nothing can be added.
   */
  static void replace(
      SchemaPlus root, String name, @Nullable String catalog, @Nullable String schema) {
    SchemaPlus old = requireNonNull(root.subSchemas().get(name));
    CalciteSchema entries = CalciteSchema.from(old);
    if (entries.schema.getClass() != JdbcSchema.class) {
      return;
    }
    DataSource pool = ((JdbcSchema) entries.schema).getDataSource();
    JdbcConvention wide = convention(root, name, pool);
    SchemaPlus replacement =
        root.add(
            name,
            new DatabaseSchema(
                pool, JdbcConvention.of(wide.dialect, wide.expression, name), catalog, schema));
    replacement.setPath(
        ImmutableList.copyOf(Lists.transform(entries.getPath(), ImmutableList::copyOf)));
    replacement.setCacheEnabled(old.isCacheEnabled());
  }

  /** Tells a workload's database from a model's. */
  static final class Convention extends JdbcConvention {
    private Convention(SqlDialect dialect, Expression schema, String name) {
      super(dialect, schema, name);
    }
  }

  @Override
  public Lookup<Table> tables() {
    return tables;
  }

  private static final class WideTable extends AbstractQueryableTable
      implements TranslatableTable, ModifiableTable, PostgresZones.ZonedColumns {
    private final JdbcTable table;
    private final Supplier<Columns> columns = Suppliers.memoize(this::describe);

    /** The types that Calcite gets wrong, and the columns that are {@code timestamptz}. */
    private record Columns(Map<String, RelDataType> types, Set<String> zoned) {}

    WideTable(JdbcTable table) {
      super(Object[].class);
      this.table = table;
    }

    private Columns describe() {
      RelDataTypeFactory types = new SqlTypeFactoryImpl(TYPE_SYSTEM);
      Columns found = new Columns(new HashMap<>(), new HashSet<>());
      try (Connection connection = table.jdbcSchema.getDataSource().getConnection();
          ResultSet columns =
              connection
                  .getMetaData()
                  .getColumns(
                      table.jdbcCatalogName, table.jdbcSchemaName, table.jdbcTableName, null)) {
        while (columns.next()) {
          int type = columns.getInt("DATA_TYPE");
          // The name is taken as a pattern, which other tables may match.
          if (!table.jdbcTableName.equals(columns.getString("TABLE_NAME"))) {
            continue;
          }
          String name = columns.getString("COLUMN_NAME");
          if (type == Types.NUMERIC || type == Types.DECIMAL) {
            found.types.put(
                name,
                WorkloadTypeSystem.declaredDecimal(
                    types, columns.getInt("COLUMN_SIZE"), columns.getInt("DECIMAL_DIGITS")));
          } else if (Set.of("json", "jsonb").contains(columns.getString("TYPE_NAME"))) {
            found.types.put(name, types.createSqlType(SqlTypeName.VARCHAR));
          } else if (columns.getString("TYPE_NAME").equals("timestamptz")) {
            found.zoned.add(name);
          } else if (type == Types.TIMESTAMP_WITH_TIMEZONE
              && connection.getMetaData().getDatabaseProductName().equals("DuckDB")) {
            found.types.put(name, types.createSqlType(SqlTypeName.TIMESTAMP));
            found.zoned.add(name);
          }
        }
      } catch (SQLException e) {
        throw new InputException(
            "cannot read the columns of %s: %s; check the database"
                .formatted(table.jdbcTableName, e.getMessage()),
            e);
      }
      return found;
    }

    @Override
    public boolean isZoned(String column) {
      return columns.get().zoned.contains(column);
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      RelDataTypeFactory.Builder row = types.builder();
      for (RelDataTypeField column : table.getRowType(types).getFieldList()) {
        RelDataType type = columns.get().types.getOrDefault(column.getName(), column.getType());
        row.add(column.getName(), types.copyType(type)).nullable(column.getType().isNullable());
      }
      return row.build();
    }

    @Override
    public <C> @Nullable C unwrap(Class<C> type) {
      return type.isInstance(this) ? type.cast(this) : table.unwrap(type);
    }

    @Override
    public Schema.TableType getJdbcTableType() {
      return table.getJdbcTableType();
    }

    @Override
    public RelNode toRel(RelOptTable.ToRelContext context, RelOptTable planned) {
      return table.toRel(context, planned);
    }

    @Override
    public <T> Queryable<T> asQueryable(QueryProvider provider, SchemaPlus schema, String name) {
      return table.asQueryable(provider, schema, name);
    }

    @Override
    public @Nullable Collection<?> getModifiableCollection() {
      return null;
    }

    @Override
    public TableModify toModificationRel(
        RelOptCluster cluster,
        RelOptTable planned,
        Prepare.CatalogReader catalog,
        RelNode input,
        TableModify.Operation operation,
        @Nullable List<String> columns,
        @Nullable List<RexNode> values,
        boolean flattened) {
      return table.toModificationRel(
          cluster, planned, catalog, input, operation, columns, values, flattened);
    }
  }
}
