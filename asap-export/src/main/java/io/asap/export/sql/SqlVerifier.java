package io.asap.export.sql;

import com.google.common.base.Stopwatch;
import io.asap.input.TextFiles;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Asks a database each rewritten query of an export and its original, in one snapshot, and compares
 * them.
 */
public final class SqlVerifier {
  /** Sums of floating-point numbers differ by this much with the order of their terms. */
  private static final double ROUNDING = 1e-9;

  /** PostgreSQL sums reals in four bytes, and so loses digits with each term. */
  private static final double ROUNDING_OF_REALS = 1e-3;

  /**
   * What was found for one query.
   *
   * @param error the largest relative difference of a number
   * @param fault empty if the promise is kept
   */
  public record Comparison(
      String name, int rows, Duration original, Duration rewritten, double error, String fault) {}

  private record Answer(List<List<@Nullable Object>> rows, Duration time) {}

  private SqlVerifier() {}

  /** Checks an export. The connection is only read. */
  public static List<Comparison> verify(SqlEngine engine, Path folder, Connection database)
      throws SQLException {
    Path file = folder.resolve(SqlManifest.FILE);
    SqlManifest manifest = Files.exists(file) ? SqlManifest.parse(TextFiles.read(file)) : null;
    if (manifest == null || manifest.engine() != engine) {
      throw new InputException(
          "%s is no export for %s; give the --output of 'asap export --to %s'"
              .formatted(folder, engine.product(), engine.name().toLowerCase(Locale.ROOT)));
    }
    List<Comparison> found = new ArrayList<>();
    try (Statement statement = database.createStatement()) {
      statement.execute("SET TimeZone = 'UTC'");
      for (SqlManifest.Promised query : manifest.queries()) {
        String rewritten = TextFiles.read(folder.resolve(query.file()));
        statement.execute(
            engine == SqlEngine.POSTGRESQL
                ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
                : "BEGIN");
        try {
          // The rewritten query goes first, so that it gains nothing from the other's reads.
          Answer given = ask(database, rewritten);
          found.add(compare(query, ask(database, query.reference()), given));
        } catch (SQLException e) {
          String message = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
          String cure =
              message.contains(SqlEngine.SCHEMA) && message.contains("not exist")
                  ? "; run create.sql"
                  : "";
          found.add(
              new Comparison(query.name(), 0, Duration.ZERO, Duration.ZERO, 0, message + cure));
        } finally {
          try (Statement end = database.createStatement()) {
            end.execute("ROLLBACK");
          }
        }
      }
    }
    return found;
  }

  private static Answer ask(Connection database, String sql) throws SQLException {
    Stopwatch watch = Stopwatch.createStarted();
    List<List<@Nullable Object>> rows = new ArrayList<>();
    try (Statement statement = database.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      int width = result.getMetaData().getColumnCount();
      while (result.next()) {
        List<@Nullable Object> row = new ArrayList<>();
        for (int column = 1; column <= width; column++) {
          row.add(
              result.getObject(column) instanceof Number number
                  ? number
                  : asText(result.getString(column)));
        }
        rows.add(row);
      }
    }
    return new Answer(rows, watch.elapsed());
  }

  /** A time in UTC is the same with and without its zone. */
  private static @Nullable String asText(@Nullable String value) {
    return value == null
        ? null
        : value.replaceFirst("^(\\d{4}-\\d\\d-\\d\\d \\d\\d:[\\d:.]+)\\+00$", "$1");
  }

  private static Comparison compare(SqlManifest.Promised query, Answer original, Answer rewritten) {
    List<List<@Nullable Object>> expected = sorted(original.rows, query);
    List<List<@Nullable Object>> given = sorted(rewritten.rows, query);
    String fault =
        expected.size() == given.size()
            ? ""
            : "it has %d rows for %d".formatted(given.size(), expected.size());
    double largest = 0;
    int estimates = 0;
    int misses = 0;
    for (int row = 0; row < expected.size() && fault.isEmpty(); row++) {
      for (int column = 0; column < query.errors().size() && fault.isEmpty(); column++) {
        double allowed = query.errors().get(column);
        double error =
            column < given.get(row).size()
                ? error(expected.get(row).get(column), given.get(row).get(column))
                : 1;
        largest = Math.max(largest, error);
        estimates += allowed > 0 ? 1 : 0;
        if (error > allowed + ROUNDING
            && allowed > 0
            && query.failureProbability() > 0
            && error < 3 * allowed) {
          misses++;
        } else if (error > allowed + ROUNDING) {
          fault = "it has the row %s for %s".formatted(given.get(row), expected.get(row));
        }
      }
    }
    double likely = estimates * query.failureProbability();
    if (fault.isEmpty() && misses > likely + 3 * Math.sqrt(likely) + 1) {
      fault = "%d of %d estimates miss their target".formatted(misses, estimates);
    }
    return new Comparison(
        query.name(), expected.size(), original.time, rewritten.time, largest, fault);
  }

  /** Rows that tie may come in any order, so they are paired by their exact values first. */
  private static List<List<@Nullable Object>> sorted(
      List<List<@Nullable Object>> rows, SqlManifest.Promised query) {
    Comparator<List<@Nullable Object>> order = Comparator.comparingInt(List::size);
    for (int rank = 0; rank < 3; rank++) {
      for (int i = 0; i < query.errors().size(); i++) {
        int column = i;
        boolean hasFractions =
            rows.stream()
                .anyMatch(
                    row ->
                        column < row.size()
                            && row.get(column) instanceof Number it
                            && it.doubleValue() % 1 != 0);
        if (rank == (query.errors().get(column) > 0 ? 2 : hasFractions ? 1 : 0)) {
          order = order.thenComparing(row -> column < row.size() ? sortKey(row.get(column)) : "");
        }
      }
    }
    return rows.stream().sorted(order).toList();
  }

  private static String sortKey(@Nullable Object value) {
    return value instanceof Number number
        ? String.format(
            Locale.ROOT,
            number.doubleValue() % 1 == 0 ? "%.0f" : "%.6e",
            number.doubleValue() + 0.0)
        : "'" + value;
  }

  /**
   * PostgreSQL gives a large standard deviation of integers with few digits after the point, or
   * none.
   */
  private static boolean isRounded(Number expected, Number given) {
    return expected instanceof BigDecimal few
        && given instanceof BigDecimal many
        && many.setScale(few.scale(), RoundingMode.HALF_UP).compareTo(few) == 0;
  }

  private static double error(@Nullable Object expected, @Nullable Object given) {
    if (expected instanceof Number a && given instanceof Number b) {
      boolean areWhole = a instanceof Long || a instanceof Integer;
      double relative =
          Math.abs(b.doubleValue() - a.doubleValue())
              / Math.max(ROUNDING, Math.abs(a.doubleValue()));
      if (Double.compare(a.doubleValue(), b.doubleValue()) == 0) {
        return 0;
      }
      if (a instanceof Float ? relative <= ROUNDING_OF_REALS : isRounded(a, b)) {
        return 0;
      }
      return Double.isNaN(relative) ? 1 : areWhole ? Math.max(relative, 2 * ROUNDING) : relative;
    }
    return Objects.equals(expected, given) ? 0 : 1;
  }
}
