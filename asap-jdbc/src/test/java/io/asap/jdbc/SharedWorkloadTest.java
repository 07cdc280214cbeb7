package io.asap.jdbc;

import static io.asap.jdbc.Jdbc.answer;
import static io.asap.jdbc.Jdbc.query;
import static io.asap.jdbc.Jdbc.rows;
import static io.asap.jdbc.Jdbc.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.plan.Plan;
import io.asap.rel.SummaryTumblingWindowChain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which statements read what a workload keeps. */
class SharedWorkloadTest extends ShopFixture {
  @Test
  void aStatementReadsThePlanOrItsStatesOrElseTheTables() throws SQLException {
    try (Connection connection = connect(120)) {
      assertThat(answer(connection, SALES)).isEqualTo("PLAN [[a, 30, 30], [b, 60, 30]]");
      assertThat(
              answer(
                  connection,
                  TOTAL + "ts > CURRENT_TIMESTAMP - INTERVAL '10' MINUTE AND store = 'b'"))
          .isEqualTo("STATES [[10, 5]]");
      assertThat(
              answer(
                  connection,
                  "SELECT COUNT(DISTINCT amount) FROM orders WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' MINUTE"))
          .isEqualTo("RAW [[1]]");
      assertThat(answer(connection, TOTAL + "TRUE")).isEqualTo("TABLES [[180, 120]]");
      assertThat((String) value(connection, "EXPLAIN PLAN FOR " + SALES))
          .contains("SummaryTumblingWindowChain", "Guarantee: exact", "Source: plan");
      try (Connection earlier = connect(10)) {
        assertThat(answer(earlier, SALES)).isEqualTo("TABLES [[a, 5, 5], [b, 10, 5]]");
      }
    }
  }

  @Test
  void aBoundRangeReadsTheStates() throws SQLException {
    try (Connection connection = connect(120);
        PreparedStatement statement = connection.prepareStatement(TOTAL + "ts > ? AND ts <= ?")) {
      for (int minutes : List.of(10, 20)) {
        statement.setTimestamp(1, Timestamp.from(START.plusSeconds(60 * 80)));
        statement.setTimestamp(2, Timestamp.from(START.plusSeconds(60L * (80 + minutes))));
        assertThat(answer(statement.executeQuery()))
            .isEqualTo("STATES [[%d, %d]]", minutes * 3 / 2, minutes);
      }
    }
  }

  @Test
  void aDashboardsRangeByMinuteReadsTheStates() throws SQLException {
    try (Connection connection = connect(120);
        PreparedStatement statement =
            connection.prepareStatement(MINUTES.formatted("ts BETWEEN ? AND ?"))) {
      for (int late : List.of(0, 7)) {
        statement.setTimestamp(1, Timestamp.from(START.plusSeconds(60 * 70 + late)));
        statement.setTimestamp(2, Timestamp.from(START.plusSeconds(60 * 100 + late)));
        assertThat(rows(statement.executeQuery()))
            .isEqualTo(
                IntStream.rangeClosed(late == 0 ? 70 : 71, 100)
                    .mapToObj(
                        minute ->
                            List.of(
                                Timestamp.from(START.plusSeconds(60L * minute)), 1L + minute % 2))
                    .toList());
        assertThat(statement.unwrap(AnswerSource.class).kind()).isEqualTo(AnswerSource.Kind.STATES);
      }
    }
  }

  @Test
  void anAggregateAboveAJoinReadsStates() throws SQLException {
    try (Connection connection = connect(120)) {
      assertThat((String) value(connection, "EXPLAIN PLAN FOR " + CITIES))
          .contains("SummaryTumblingWindowChain", "Source: plan");
    }
  }

  @Test
  void anSqlAndAPromqlQueryShareOneState() throws SQLException {
    Engine engine = Engine.load(List.of(file), Defaults.NONE);
    Plan plan = engine.planner().explore(engine.workload()).select();
    assertThat(plan.nodes())
        .filteredOn(
            node ->
                node.rel() instanceof SummaryTumblingWindowChain
                    && node.queries().stream().anyMatch(name -> name.startsWith("load")))
        .singleElement()
        .satisfies(
            node -> assertThat(node.queries()).containsExactlyInAnyOrder("load", "load_in_sql"));
    try (Connection connection = connect(120)) {
      assertThat(
              answer(
                  connection,
                  "SELECT labels['store'], SUM(val) FROM load WHERE "
                      + HOUR
                      + " GROUP BY labels ORDER BY 1"))
          .isEqualTo("STATES [[a, 30.0], [b, 60.0]]");
      assertThat(
              answer(
                  connection,
                  "SELECT labels['store'], SUM(val) OVER (ORDER BY val)"
                      + " FROM TABLE(promql('abs(sum by (store) (sum_over_time(load[1h])))')) ORDER BY 1"))
          .isEqualTo("STATES [[a, 30.0], [b, 90.0]]");
    }
  }

  @Test
  void aMedianOfSqlIsNotTakenForPromqls(@TempDir Path folder) throws IOException, SQLException {
    Files.writeString(
        folder.resolve("m.csv"),
        "ts,v\n2024-01-01T00:10:00Z,1\n2024-01-01T00:20:00Z,2\n2024-01-01T00:30:00Z,+Inf\n");
    String median = "SELECT labels, MEDIAN(val) FROM m WHERE " + HOUR + " GROUP BY labels";
    file =
        Files.writeString(
            folder.resolve("m.yaml"),
            """
            data: [{metric: m, files: [m.csv], time: ts, value: v}]
            queries:
              - {promql: "quantile_over_time(0.5, m[1h])"}
              - {sql: "%s"}
            """
                .formatted(median));
    try (Connection connection = connect(30)) {
      assertThat(answer(connection, median)).isEqualTo("PLAN [[{__name__=\"m\"}, 2.0]]");
      // Prometheus interpolates toward the infinity, though with no weight.
      assertThat(
              value(connection, "SELECT val FROM TABLE(promql('quantile_over_time(0.5, m[1h])'))"))
          .isEqualTo(Double.NaN);
    }
  }

  @Test
  void aCastToCharPadsNothing() throws SQLException {
    try (Connection connection = connect(120)) {
      assertThat(
              answer(
                  connection,
                  "SELECT MAX(CAST(store AS CHAR(3))), COUNT(*) FROM orders WHERE CAST(store AS CHAR(3)) = 'b'"))
          .endsWith("[[b, 60]]");
      assertThat(
              value(connection, "SELECT CAST(city AS CHAR(2)) || CAST(city AS CHAR) FROM stores"))
          .isEqualTo("OsO");
    }
  }

  @Test
  void anotherTimeZoneHoldsInAPlannedPartAndLeavesTheStatesAlone() throws SQLException {
    String url =
        "jdbc:asap:workload=%s;now=2024-01-01T01:00:00Z;timeZone=GMT+01:00".formatted(file);
    try (Connection connection = DriverManager.getConnection(url)) {
      assertThat(answer(connection, SALES)).isEqualTo("TABLES [[a, 30, 30], [b, 60, 30]]");
      assertThat(
              value(
                  connection,
                  "SELECT CAST(CAST(MAX(ts) AS TIMESTAMP WITH LOCAL TIME ZONE) AS VARCHAR) FROM orders"))
          .isEqualTo("2024-01-01 02:00:00 GMT+01:00");
    }
  }

  @Test
  void aMetricThatOnlyARuleRecordsIsNotTakenToBeEmpty() throws IOException, SQLException {
    Files.writeString(
        file.resolveSibling("rules.yaml"),
        "groups: [{name: g, rules: [{record: total, expr: sum(load)}, {record: load, expr: up}]}]");
    Files.writeString(file, Files.readString(file) + "include: [rules.yaml]\n");
    try (Connection connection = connect(120)) {
      assertThatThrownBy(() -> query(connection, "SELECT val FROM TABLE(promql('absent(total)'))"))
          .hasMessageContaining("total is recorded by a rule");
      assertThat(value(connection, "SELECT val FROM TABLE(promql('sum(load)'))")).isEqualTo(3.0);
    }
  }
}
