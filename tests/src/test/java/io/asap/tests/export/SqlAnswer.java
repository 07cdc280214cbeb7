package io.asap.tests.export;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** What a database answers: its columns with their types, and its rows with numbers as doubles. */
record SqlAnswer(List<String> columns, List<List<Object>> rows) {
  static SqlAnswer of(Connection database, String sql) throws SQLException {
    try (Statement statement = database.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      ResultSetMetaData shape = result.getMetaData();
      List<String> columns = new ArrayList<>();
      for (int i = 1; i <= shape.getColumnCount(); i++) {
        columns.add(shape.getColumnLabel(i) + " " + shape.getColumnTypeName(i));
      }
      List<List<Object>> rows = new ArrayList<>();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int i = 1; i <= columns.size(); i++) {
          Object value = result.getObject(i);
          row.add(
              value instanceof Number number
                  ? (Object) (number.doubleValue() + 0.0)
                  : String.valueOf(value instanceof Boolean ? value : result.getString(i))
                      .replaceFirst("\\+00$", ""));
        }
        rows.add(row);
      }
      return new SqlAnswer(columns, rows);
    }
  }

  /** Asserts that it has another's rows, with numbers that may be off by a share. */
  void assertRows(SqlAnswer expected, boolean inOrder, double share, String what) {
    assertThat(rows).as(what).hasSameSizeAs(expected.rows);
    List<List<Object>> missing = new ArrayList<>(inOrder ? expected.rows : expected.sorted());
    for (List<Object> row : inOrder ? rows : sorted()) {
      int match =
          Iterables.indexOf(
              Iterables.limit(missing, inOrder ? 1 : Integer.MAX_VALUE),
              other -> isClose(row, other, share));
      assertThat(match).as("%s has %s; next is %s", what, row, missing.get(0)).isNotNegative();
      missing.remove(match);
    }
  }

  private List<List<Object>> sorted() {
    return rows.stream().sorted(Comparator.comparing(Object::toString)).toList();
  }

  private static boolean isClose(List<Object> row, List<Object> expected, double share) {
    return IntStream.range(0, row.size())
        .allMatch(
            i ->
                row.get(i).equals(expected.get(i))
                    || (row.get(i) instanceof Double a
                        && expected.get(i) instanceof Double b
                        && Math.abs(a - b) <= share * Math.abs(b)));
  }
}
