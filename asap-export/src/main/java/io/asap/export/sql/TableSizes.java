package io.asap.export.sql;

import io.asap.cost.SourceStatistics;
import io.asap.coverage.Expressions;
import io.asap.normalize.Rewrites;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.tools.RelBuilder;

/** How many rows and keys a base table has. */
sealed interface TableSizes {
  double rowsPerSecond();

  /**
   * Returns the share of rows that pass some conditions, and how many values some keys take on
   * those.
   */
  Keys of(RelNode scan, List<RexNode> keys, Set<RexNode> conditions);

  record Keys(double share, double values) {
    /** Returns how many of the values some rows of the table have, if all are equally common. */
    double among(double rows) {
      return -values * Math.expm1(-rows * share / values);
    }
  }

  /** Those that a workload declares, or that a file's profile gives. */
  record Stated(SourceStatistics statistics) implements TableSizes {
    private static final double GUESSED_VALUES = 10;

    @Override
    public double rowsPerSecond() {
      return statistics.rowsPerSecond();
    }

    @Override
    public Keys of(RelNode scan, List<RexNode> keys, Set<RexNode> conditions) {
      double values = 1;
      for (int column : RelOptUtil.InputFinder.bits(keys, null)) {
        values *=
            Math.max(
                1,
                statistics
                    .distinct()
                    .getOrDefault(scan.getRowType().getFieldNames().get(column), GUESSED_VALUES));
      }
      return new Keys(1, values);
    }
  }

  /**
   * Those of a sample, which the database takes and counts. They have two digits, so they seldom
   * change.
   */
  final class Sampled implements TableSizes {
    private static final int ROWS = 30_000;
    private static final String SAMPLE = "asap_sample";

    private final SqlEngine engine;
    private final Connection database;
    private final String sample;
    private final double rows;
    private final double sampledRows;
    private final double rowsPerSecond;
    private final Map<String, Keys> known = new HashMap<>();

    Sampled(SqlEngine engine, Connection database, String table, String time, double rows)
        throws SQLException {
      this.engine = engine;
      this.database = database;
      this.rows = rows;
      long every = Long.highestOneBit((long) Math.max(1, rows / ROWS));
      sample =
          "WITH %s AS (SELECT * FROM %s %s LIMIT %d) "
              .formatted(
                  SAMPLE,
                  table,
                  engine == SqlEngine.POSTGRESQL
                      ? "TABLESAMPLE SYSTEM (%s) REPEATABLE (0)".formatted(100.0 / every)
                      : "WHERE hash(%s) %% %d = 0".formatted(SqlText.name(time), every),
                  4 * ROWS);
      // The newer half shows today's rate, and the last hundredth may hold stray times.
      String quantile =
          "extract(epoch FROM percentile_disc(%s) WITHIN GROUP (ORDER BY "
              + SqlText.name(time).replace("%", "%%")
              + "))";
      double[] counted =
          ask(
              "SELECT count(*), %s, %s FROM %s"
                  .formatted(quantile.formatted(0.49), quantile.formatted(0.99), SAMPLE));
      sampledRows = Math.max(1, counted[0]);
      double seconds = counted[2] - counted[1];
      rowsPerSecond =
          counted[0] == 0 || !Double.isFinite(seconds)
              ? 0
              : rounded(rows / 2 / Math.max(1, seconds));
    }

    @Override
    public double rowsPerSecond() {
      return rowsPerSecond;
    }

    @Override
    public Keys of(RelNode scan, List<RexNode> keys, Set<RexNode> conditions) {
      RelBuilder builder = Rewrites.BUILDERS.create(scan.getCluster(), null);
      builder.push(
          Expressions.filter(SqlPrinter.named((TableScan) scan, List.of(SAMPLE)), conditions));
      builder
          .aggregate(builder.groupKey(keys), builder.countStar("n"))
          .project(List.of(builder.field(builder.fields().size() - 1)), List.of("n"), true);
      try {
        return known.computeIfAbsent(SqlPrinter.print(engine, builder.build()), this::count);
      } catch (InputException cannotBeWritten) {
        return unique();
      }
    }

    /** Haas and Stokes's estimator, as in PostgreSQL's ANALYZE. */
    private Keys count(String groups) {
      try {
        double[] counted =
            ask(
                "SELECT sum(n), count(*), count(*) FILTER (WHERE n = 1) FROM (%s) AS groups"
                    .formatted(groups));
        double passed = Math.max(1, counted[0]);
        double values =
            passed * counted[1] / (passed - counted[2] * (1 - Math.min(1, sampledRows / rows)));
        return new Keys(rounded(passed / sampledRows), rounded(Math.max(1, values)));
      } catch (SQLException failsOnSomeRow) {
        return unique();
      }
    }

    /** No roll-up pays if each row has a key of its own. */
    private static Keys unique() {
      return new Keys(1, Long.MAX_VALUE);
    }

    private double[] ask(String query) throws SQLException {
      try (Statement statement = database.createStatement();
          ResultSet row = statement.executeQuery(sample + query)) {
        row.next();
        return new double[] {row.getDouble(1), row.getDouble(2), row.getDouble(3)};
      }
    }
  }

  static double rounded(double figure) {
    return new BigDecimal(figure, new MathContext(2)).doubleValue();
  }
}
