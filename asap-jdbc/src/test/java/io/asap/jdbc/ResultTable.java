package io.asap.jdbc;

import com.google.common.collect.Iterables;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Comparator;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TimeZone;
import java.util.stream.IntStream;

/**
 * A result in terms that two drivers agree on: numbers as doubles, and all else as text.
 *
 * @param source where ASAP's answer came from; null for another driver's
 */
record ResultTable(List<String> names, List<List<Object>> rows, AnswerSource.Kind source) {
  static ResultTable of(Connection connection, String sql) throws SQLException {
    Calendar utc = new GregorianCalendar(TimeZone.getTimeZone("UTC"));
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<String> names = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        names.add(result.getMetaData().getColumnLabel(i));
      }
      List<List<Object>> rows = new ArrayList<>();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int i = 1; i <= names.size(); i++) {
          Object value = result.getObject(i);
          row.add(
              value instanceof Number number
                  ? (Object) (number.doubleValue() + 0.0)
                  : value instanceof Timestamp
                      ? result.getTimestamp(i, utc).toInstant().toString()
                      : value instanceof java.sql.Date
                          ? result.getString(i)
                          : Objects.toString(value, null));
        }
        rows.add(row);
      }
      return new ResultTable(
          names,
          rows,
          result.isWrapperFor(AnswerSource.class)
              ? result.unwrap(AnswerSource.class).kind()
              : null);
    }
  }

  /**
   * Returns the first difference from what is expected, with numbers that may be off by a share.
   */
  Optional<String> differenceFrom(ResultTable expected, boolean inOrder, double share) {
    if (!names.equals(expected.names)) {
      return Optional.of("the columns are %s, not %s".formatted(names, expected.names));
    }
    List<List<Object>> given = inOrder ? rows : sorted();
    List<List<Object>> missing = new ArrayList<>(inOrder ? expected.rows : expected.sorted());
    for (List<Object> row : given) {
      int match =
          Iterables.indexOf(
              Iterables.limit(missing, inOrder ? 1 : Integer.MAX_VALUE),
              other -> isClose(row, other, share));
      if (match < 0) {
        return Optional.of(
            "%s is not expected; next is %s (%d rows for %d)"
                .formatted(
                    row, Iterables.getFirst(missing, null), rows.size(), expected.rows.size()));
      }
      missing.remove(match);
    }
    return missing.stream().findFirst().map(row -> row + " is missing");
  }

  private List<List<Object>> sorted() {
    return rows.stream().sorted(Comparator.comparing(Object::toString)).toList();
  }

  private static boolean isClose(List<Object> row, List<Object> expected, double share) {
    return IntStream.range(0, row.size())
        .allMatch(
            i ->
                Objects.equals(row.get(i), expected.get(i))
                    || (row.get(i) instanceof Double a
                        && expected.get(i) instanceof Double b
                        && Math.abs(a - b) <= share * Math.max(1, Math.abs(b))));
  }
}
