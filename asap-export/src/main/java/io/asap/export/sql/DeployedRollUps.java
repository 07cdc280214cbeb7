package io.asap.export.sql;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import io.asap.rollup.RollUp;
import io.asap.rollup.RollUpRewriter;
import io.asap.sql.SqlInspection;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.TableScan;

/**
 * Rewrites statements for the roll-ups that a PostgreSQL has. Each view describes itself in its
 * comment. That is read for every statement, so tables may come and go.
 */
public final class DeployedRollUps {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A comment counts only if whoever could write it could also change the base table. */
  private static final String USABLE =
      """
      SELECT FROM pg_class base, pg_namespace own
      WHERE base.oid = to_regclass(?) AND own.nspname = 'asap_rollup' AND pg_has_role(own.nspowner, base.relowner, 'USAGE')
      """;

  private static final String VIEWS =
      """
      SELECT obj_description(c.oid, 'pg_class') FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE n.nspname = 'asap_rollup' AND c.relkind = 'v' AND c.relowner = n.nspowner
      """;

  private record Description(String table, String time, boolean logged, RollUp rollUp) {}

  private DeployedRollUps() {}

  static String describe(RollUpTable table) {
    return JSON.valueToTree(
            new Description(
                table.base().quoted(),
                table.base().timeName(),
                table.source().settlesMillis() == null,
                table.rollUp()))
        .toString();
  }

  /**
   * Returns the SQL of a query over one database, if a roll-up there serves it exactly.
   *
   * @param fill puts in the clock and the parameters
   */
  public static Optional<String> rewrite(
      RelNode query, DataSource database, UnaryOperator<RelNode> fill) {
    if (SqlInspection.nodes(query).noneMatch(Aggregate.class::isInstance)) {
      return Optional.empty();
    }
    Set<String> tables =
        SqlInspection.nodes(query)
            .filter(TableScan.class::isInstance)
            .map(scan -> BaseTable.quoted(BaseTable.pathOf(SqlEngine.POSTGRESQL, (TableScan) scan)))
            .collect(toImmutableSet());
    List<Description> deployed = read(database, tables);
    if (deployed.isEmpty()) {
      return Optional.empty();
    }
    return new RollUpRewriter(Lists.transform(deployed, Description::rollUp))
        .rewrite(BaseTable.bind(query, (filter, scan) -> baseTable(scan, deployed)))
        .map(rewritten -> SqlPrinter.print(SqlEngine.POSTGRESQL, fill.apply(rewritten)));
  }

  private static Optional<BaseTable> baseTable(TableScan scan, List<Description> deployed) {
    List<String> columns = scan.getRowType().getFieldNames();
    return deployed.stream()
        .filter(
            it ->
                it.table.equals(BaseTable.quoted(BaseTable.pathOf(SqlEngine.POSTGRESQL, scan)))
                    && columns.contains(it.time))
        .findFirst()
        .map(
            it ->
                new BaseTable(
                    SqlEngine.POSTGRESQL,
                    it.rollUp.table(),
                    scan,
                    columns.indexOf(it.time),
                    OptionalDouble.empty()));
  }

  private static List<Description> read(DataSource database, Set<String> tables) {
    List<Description> found = new ArrayList<>();
    try (Connection connection = database.getConnection()) {
      try (Statement statement = connection.createStatement();
          ResultSet views = statement.executeQuery(VIEWS)) {
        while (views.next()) {
          parse(Strings.nullToEmpty(views.getString(1)))
              .filter(it -> tables.contains(it.table))
              .ifPresent(found::add);
        }
      }
      for (Description first :
          Multimaps.index(found, Description::table).asMap().values().stream()
              .map(all -> all.iterator().next())
              .toList()) {
        if (!isUsable(connection, first)) {
          found.removeIf(it -> it.table.equals(first.table));
        }
      }
      return found;
    } catch (SQLException e) {
      // The statement then runs as it was written, and reports what is wrong with the database.
      return List.of();
    }
  }

  private static boolean isUsable(Connection connection, Description view) throws SQLException {
    try (PreparedStatement trusted = connection.prepareStatement(USABLE);
        PreparedStatement fault =
            connection.prepareStatement("SELECT WHERE asap_rollup.fault(?, ?) IS NULL")) {
      trusted.setString(1, view.table);
      fault.setString(1, view.table);
      fault.setBoolean(2, view.logged);
      return trusted.executeQuery().next() && fault.executeQuery().next();
    }
  }

  private static Optional<Description> parse(String comment) {
    try {
      return Optional.ofNullable(JSON.readValue(comment, Description.class));
    } catch (JsonProcessingException ofAnotherRelease) {
      return Optional.empty();
    }
  }
}
