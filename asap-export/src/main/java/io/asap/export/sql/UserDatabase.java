package io.asap.export.sql;

import static java.util.Objects.requireNonNull;

import io.asap.accuracy.Evidence;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.data.StoredTable;
import io.asap.rel.Members;
import io.asap.sql.SqlInspection;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import javax.sql.DataSource;
import org.apache.calcite.adapter.jdbc.JdbcTable;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * The one database that an export is for, which is only read. Tables from files have no connection.
 */
final class UserDatabase implements AutoCloseable {
  /** A file is taken to be a sample of a table that holds so much history. */
  private static final long ASSUMED_HISTORY_SECONDS = Duration.ofDays(30).toSeconds();

  /** PostgreSQL's driver names the type of a column with a sequence so. */
  private static final Map<String, String> SERIALS =
      Map.of("smallserial", "int2", "serial", "int4", "bigserial", "int8");

  /**
   * A base table, and what is known of it.
   *
   * @param settlesMillis how long its rows may change, if no trigger can tell; otherwise null
   */
  record Source(
      BaseTable table, TableFacts facts, TableSizes sizes, @Nullable Long settlesMillis) {}

  /** A column of a result, as the database describes it. */
  record ResultColumn(String name, String type) {}

  private final SqlEngine engine;
  private final Statistics statistics;
  private final Evidence evidence;
  private final Map<String, Source> sources = new HashMap<>();
  private final Map<DataSource, String> addresses = new HashMap<>();
  private @Nullable Connection connection;
  private @Nullable String address;

  UserDatabase(SqlEngine engine, Statistics statistics, Evidence evidence) {
    this.engine = engine;
    this.statistics = statistics;
    this.evidence = evidence;
  }

  Source sourceOf(RelNode rel) {
    return requireNonNull(sources.get(BaseTable.below(Members.definition(rel)).name()));
  }

  /**
   * Has a relational query read as events each table whose time it bounds.
   *
   * @throws InputException if such a table can have no roll-up
   */
  RelNode bind(RelNode query) {
    return BaseTable.bind(
        query,
        (filter, scan) -> {
          String name = nameOf(scan);
          return timeColumns(filter).asList().stream()
              .map(
                  column ->
                      sources.computeIfAbsent(name, any -> describe(name, scan, column)).table)
              .filter(table -> timeColumns(filter).get(table.timeColumn()))
              .findFirst();
        });
  }

  /**
   * Returns the base table that some query has made of a scan's table, on one of its time columns.
   */
  Optional<BaseTable> baseTableOf(TableScan scan) {
    return Optional.ofNullable(sources.get(nameOf(scan))).map(Source::table);
  }

  private static String nameOf(TableScan scan) {
    return EventTable.of(scan)
        .map(EventTable::name)
        .orElse(String.join(".", scan.getTable().getQualifiedName()));
  }

  /** Returns the time columns that are compared with something other than a column. */
  private static ImmutableBitSet timeColumns(Filter filter) {
    List<RelDataType> types = RelOptUtil.getFieldTypeList(filter.getRowType());
    return ImmutableBitSet.union(
        RelOptUtil.conjunctions(filter.getCondition()).stream()
            .filter(test -> test.isA(SqlKind.BINARY_COMPARISON) || test.isA(SqlKind.SEARCH))
            .map(RelOptUtil.InputFinder::bits)
            .filter(
                read ->
                    read.cardinality() == 1
                        && types.get(read.nth(0)).getSqlTypeName() == SqlTypeName.TIMESTAMP)
            .toList());
  }

  private Source describe(String name, TableScan scan, int timeColumn) {
    String table = BaseTable.quoted(BaseTable.pathOf(engine, scan));
    String time = scan.getRowType().getFieldNames().get(timeColumn);
    SourceStatistics stated = statistics.of(name);
    try {
      TableFacts facts =
          connection == null
              ? TableFacts.assumed(engine, stated.rowsPerSecond() * ASSUMED_HISTORY_SECONDS)
              : TableFacts.read(engine, connection, table, time);
      Long settles =
          evidence.get(name, Evidence.Fact.SETTLES_AFTER).map(Double::longValue).orElse(null);
      if (facts.blindSpot() != null && settles == null) {
        throw new InputException(
            "%s %s; declare how long its rows can change, as in 'evidence: {%s: {settles_after: 10m}}'"
                .formatted(table, facts.blindSpot(), name));
      }
      TableSizes sizes =
          connection == null || stated.origin() == SourceStatistics.Origin.DECLARED
              ? new TableSizes.Stated(stated)
              : new TableSizes.Sampled(engine, connection, table, time, facts.rows());
      return new Source(
          new BaseTable(engine, name, scan, timeColumn, OptionalDouble.of(sizes.rowsPerSecond())),
          facts,
          sizes,
          facts.blindSpot() == null ? null : settles);
    } catch (SQLException e) {
      throw new InputException("%s cannot be read: %s".formatted(table, e.getMessage()), e);
    }
  }

  /**
   * Connects to the database of a query's tables, if this is the first query.
   *
   * @throws InputException if one lies elsewhere
   */
  void locate(RelNode query) {
    for (RelNode node : SqlInspection.nodes(query).filter(TableScan.class::isInstance).toList()) {
      RelOptTable table = requireNonNull(node.getTable());
      DataSource pool =
          table
              .maybeUnwrap(JdbcTable.class)
              .map(own -> own.jdbcSchema.getDataSource())
              .orElse(null);
      if (pool == null && table.maybeUnwrap(StoredTable.class).isEmpty()) {
        throw new InputException(
            table.getQualifiedName() + " is no table that a database could hold");
      }
      String own = pool == null ? "" : addresses.computeIfAbsent(pool, this::connect);
      address = Objects.requireNonNullElse(address, own);
      if (!own.equals(address)) {
        throw new InputException(
            table.getQualifiedName() + " lies outside the database of the first query");
      }
    }
  }

  private String connect(DataSource pool) {
    try {
      try (Connection probe = pool.getConnection()) {
        String product = probe.getMetaData().getDatabaseProductName();
        if (!product.equals(engine.product())) {
          throw new InputException(
              "its tables are in %s, and not in %s".formatted(product, engine.product()));
        }
        if (address == null) {
          connection = pool.getConnection();
        }
        return probe.getMetaData().getURL();
      }
    } catch (SQLException e) {
      throw new InputException("the database cannot be reached: " + e.getMessage(), e);
    }
  }

  /**
   * Returns the columns of a query, which is not run; or none if there is no connection.
   *
   * @throws InputException if the database does not take it
   */
  List<ResultColumn> columnsOf(String sql) {
    if (connection == null) {
      return List.of();
    }
    try (PreparedStatement query = connection.prepareStatement(sql)) {
      ResultSetMetaData result = query.getMetaData();
      List<ResultColumn> columns = new ArrayList<>();
      for (int i = 1; i <= result.getColumnCount(); i++) {
        String type = result.getColumnTypeName(i);
        columns.add(new ResultColumn(result.getColumnLabel(i), SERIALS.getOrDefault(type, type)));
      }
      return columns;
    } catch (SQLException e) {
      throw new InputException(
          "%s says: %s"
              .formatted(
                  engine.product(), String.valueOf(e.getMessage()).lines().findFirst().orElse("")),
          e);
    }
  }

  @Override
  public void close() throws SQLException {
    if (connection != null) {
      connection.close();
    }
  }
}
