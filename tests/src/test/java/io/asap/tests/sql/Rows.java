package io.asap.tests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** Compares results whose rows come in any order. */
final class Rows {
  private static final double ROUNDING = 1e-9;

  /** Numbers are compared as floats, so that rounding does not decide the order. */
  private static final Comparator<List<Object>> ORDER =
      Comparator.comparing(
          row ->
              row.stream()
                  .map(value -> value instanceof Number n ? (Object) (n.floatValue() + 0f) : value)
                  .toList()
                  .toString());

  private Rows() {}

  /** Reads a result, with timestamps as milliseconds. */
  static List<List<Object>> of(ResultSet result) throws SQLException {
    List<List<Object>> rows = new ArrayList<>();
    while (result.next()) {
      List<Object> row = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        Object value = result.getObject(i);
        row.add(
            value != null && result.getMetaData().getColumnType(i) == Types.TIMESTAMP
                ? Instant.parse(result.getString(i).replace(' ', 'T') + "Z").toEpochMilli()
                : value);
      }
      rows.add(row);
    }
    return rows;
  }

  static List<List<Object>> sorted(List<List<Object>> rows) {
    return rows.stream().sorted(ORDER).toList();
  }

  static void assertEqual(String what, List<List<Object>> actual, List<List<Object>> expected) {
    assertThat(actual).as(what).hasSameSizeAs(expected);
    List<List<Object>> ours = sorted(actual);
    List<List<Object>> theirs = sorted(expected);
    for (int i = 0; i < ours.size(); i++) {
      assertThat(ours.get(i))
          .as(what)
          .usingElementComparator((a, b) -> isSame(a, b) ? 0 : 1)
          .containsExactlyElementsOf(theirs.get(i));
    }
  }

  /** Returns the error of each number, and asserts that everything else is equal. */
  static List<Double> relativeErrors(
      String what, List<List<Object>> actual, List<List<Object>> expected) {
    assertThat(actual).as(what).hasSameSizeAs(expected);
    List<Double> errors = new ArrayList<>();
    Streams.forEachPair(
        sorted(actual).stream().flatMap(List::stream),
        sorted(expected).stream().flatMap(List::stream),
        (ours, theirs) -> {
          if (ours instanceof Number x && theirs instanceof Number y) {
            errors.add(isSame(x, y) ? 0 : Math.abs(x.doubleValue() / y.doubleValue() - 1));
          } else {
            assertThat(ours).as(what).isEqualTo(theirs);
          }
        });
    return errors;
  }

  private static boolean isSame(Object a, Object b) {
    if (a instanceof Number x && b instanceof Number y) {
      double slack = a instanceof Long ? 0 : ROUNDING * Math.max(1, Math.abs(y.doubleValue()));
      return Math.abs(x.doubleValue() - y.doubleValue()) <= slack;
    }
    return Objects.equals(a, b);
  }
}
