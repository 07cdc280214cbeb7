package io.asap.database;

import io.asap.sql.SqlInspection;
import io.asap.sql.postgresql.PostgresSql;
import io.asap.sql.postgresql.SelectConverter;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.jdbc.JdbcSchema;
import org.apache.calcite.adapter.jdbc.JdbcTable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.sql.dialect.PostgresqlSqlDialect;

/**
 * A query that reads one PostgreSQL database and no other table, and that the database can run
 * whole.
 */
public final class PushedQuery {
  private final JdbcSchema schema;
  private final String name;

  private PushedQuery(JdbcSchema schema, String name) {
    this.schema = schema;
    this.name = name;
  }

  /** Returns the database that can run a query, if there is one. */
  public static Optional<PushedQuery> of(RelNode query) {
    return onlyDatabase(query).filter(any -> PostgresSql.respell(query).isPresent());
  }

  /** Returns the database, if all the tables of a statement are in one PostgreSQL. */
  public static Optional<PushedQuery> onlyDatabase(RelNode statement) {
    List<RelOptTable> tables =
        SqlInspection.nodes(statement).map(RelNode::getTable).filter(Objects::nonNull).toList();
    List<Optional<JdbcSchema>> schemas =
        tables.stream()
            .map(table -> table.maybeUnwrap(JdbcTable.class).map(own -> own.jdbcSchema))
            .distinct()
            .toList();
    return schemas.size() != 1
        ? Optional.empty()
        : schemas
            .get(0)
            .filter(schema -> schema.dialect instanceof PostgresqlSqlDialect)
            .map(schema -> new PushedQuery(schema, tables.get(0).getQualifiedName().get(0)));
  }

  /** Returns the SQL of the query, whose parameters and clock have been filled in. */
  public String sql(RelNode query) {
    RelNode respelled = PostgresSql.respell(query).orElseThrow();
    return new SelectConverter(schema.dialect)
        .visitRoot(respelled)
        .asStatement()
        .toSqlString(schema.dialect)
        .getSql();
  }

  public DataSource source() {
    return schema.getDataSource();
  }

  /** Returns the rows of some SQL for a query, which each pass fetches anew. */
  public Enumerable<Object[]> rows(String sql, RelNode query, DataContext data) {
    Hook.QUERY_PLAN.run(sql);
    return new DatabaseQuery(
            schema.getDataSource(),
            "the tables of " + name,
            sql,
            List.of(),
            RelOptUtil.getFieldTypeList(query.getRowType()),
            ZoneOffset.UTC,
            false)
        .rows(Cursors.of(data));
  }
}
