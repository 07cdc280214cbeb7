package io.asap.tests.sql;

import io.asap.accuracy.Target;
import io.asap.plan.Plan;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The rest of the language, through the JDBC driver and as recurring queries, against DuckDB. */
@EnabledIfSystemProperty(named = "asap.corpus", matches = ".+")
class StatementsTest {
  private static final int HOURS = 60;
  private static final long NOW = Flights.NEW_YEAR + HOURS * Flights.HOUR;
  private static final String TODAY =
      "ts > CURRENT_TIMESTAMP - INTERVAL '1' DAY AND ts <= CURRENT_TIMESTAMP";

  private static Flights flights;
  private static DuckDb oracle;
  private static Connection connection;

  @BeforeAll
  static void open(@TempDir Path folder) throws IOException, SQLException {
    flights = new Flights(folder, 4);
    oracle = new DuckDb(flights);
    connection =
        DriverManager.getConnection(
            "jdbc:asap:workload=" + flights.workload() + ";now=" + Instant.ofEpochMilli(NOW));
  }

  @AfterAll
  static void close() throws SQLException {
    if (connection != null) {
      connection.close();
      oracle.close();
    }
  }

  /** Each {@code #} stands for the last day. */
  static Stream<String> statements() {
    return Arrays.stream(
            """
            SELECT origin, carrier, MEDIAN(air_time), AVG(distance) FROM flights WHERE #
            GROUP BY ROLLUP (origin, carrier);

            SELECT origin, GROUPING(origin), MAX(ts), SUM(EXTRACT(HOUR FROM ts)), COUNT(DISTINCT dest)
            FROM flights WHERE # GROUP BY CUBE (origin, ts);

            SELECT origin, MEDIAN(DISTINCT distance), COUNT(*) FROM flights WHERE # GROUP BY origin;

            SELECT flight, MEDIAN(air_time) OVER (PARTITION BY carrier),
              AVG(distance) OVER (PARTITION BY origin) FROM flights WHERE #;

            SELECT flight, MEDIAN(dep_delay) OVER (ORDER BY ts, carrier, flight ROWS 3 PRECEDING)
            FROM flights WHERE #;

            SELECT origin, CHAR_LENGTH(LISTAGG(dest)),
              PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY distance DESC) FILTER (WHERE dep_delay > 0)
            FROM flights WHERE # GROUP BY origin;

            SELECT carrier, COUNT(*) FROM flights f WHERE #
            AND air_time > (SELECT MEDIAN(air_time) FROM flights g WHERE g.origin = f.origin AND #)
            GROUP BY carrier;

            SELECT code, (SELECT COUNT(*) FROM flights WHERE carrier = code AND #) FROM airlines;

            SELECT code FROM airlines WHERE code NOT IN (SELECT carrier FROM flights WHERE #);

            SELECT code FROM airlines
            WHERE EXISTS (SELECT 1 FROM flights WHERE carrier = code AND dep_delay > 200 AND #);

            SELECT alliance, COUNT(flight), MEDIAN(air_time)
            FROM airlines LEFT JOIN flights ON code = carrier AND # GROUP BY alliance;

            SELECT alliance, SUM(distance) FROM flights, airlines WHERE code = carrier AND # GROUP BY 1;

            SELECT origin, dest, n FROM (
              SELECT origin, dest, COUNT(*) AS n,
                ROW_NUMBER() OVER (PARTITION BY origin ORDER BY COUNT(*) DESC, dest) AS place
              FROM flights WHERE # GROUP BY origin, dest) WHERE place <= 3;

            SELECT origin, air_time FROM flights WHERE #
            QUALIFY ROW_NUMBER() OVER (PARTITION BY origin ORDER BY air_time DESC NULLS FIRST) <= 9;

            SELECT origin, air_time FROM flights WHERE #
            QUALIFY ROW_NUMBER() OVER (PARTITION BY origin ORDER BY air_time DESC NULLS LAST) = 1;

            SELECT dest FROM flights WHERE # GROUP BY dest
            ORDER BY MEDIAN(air_time) DESC NULLS LAST, dest LIMIT 5 OFFSET 1;

            WITH day_ AS (SELECT * FROM flights WHERE #)
            SELECT origin, MEDIAN(distance) FROM day_ GROUP BY origin
            UNION ALL SELECT 'all of them', AVG(distance) FROM day_;

            SELECT dest FROM flights WHERE # AND origin = 'JFK'
            EXCEPT SELECT dest FROM flights WHERE # AND origin = 'LGA';

            SELECT MEDIAN(n), MAX(n) FROM (SELECT COUNT(*) AS n FROM flights WHERE # GROUP BY tailnum);

            SELECT origin, SUM(distance) AS distance FROM flights WHERE #
            GROUP BY origin HAVING SUM(distance) > 300000;

            SELECT MOD(flight, 2) + 1 AS flight, COUNT(*) FROM flights WHERE # GROUP BY MOD(flight, 2);

            SELECT COUNT(*), MEDIAN(air_time) FROM flights
            WHERE ts >= '2013-01-01 06:00:00' AND ts < TIMESTAMP '2013-01-02 06:00:00';

            SELECT COUNT(*) FROM flights
            WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' MONTH AND ts <= CURRENT_TIMESTAMP;

            SELECT COUNT(*), MAX(ts) FROM flights WHERE # AND ts > CURRENT_TIMESTAMP;

            SELECT VAR_SAMP(EXTRACT(HOUR FROM ts)) IS NULL, COUNT(*) FROM flights WHERE # GROUP BY tailnum;

            SELECT origin, COVAR_POP(distance, air_time), MEDIAN(distance) FROM flights WHERE # GROUP BY 1;

            SELECT origin, SUM(CASE WHEN carrier = 'none' THEN distance ELSE 0.5 END),
              SUM(COALESCE(air_time, 0.25)), MIN(COALESCE(NULLIF(flight, flight), 1.75)),
              AVG(CASE WHEN dep_delay > 0 THEN 0.5 ELSE flight END)
            FROM flights WHERE # GROUP BY origin;

            SELECT COUNT(*) FILTER (WHERE dep_delay >= 1.5), COUNT(*) FILTER (WHERE dep_delay = 1.5),
              COUNT(*) FILTER (WHERE dep_delay IN (1.5, 2)), COUNT(*) FILTER (WHERE dep_delay < 0.5),
              COUNT(*) FILTER (WHERE dep_delay NOT IN (0.5, 2, 3.0)),
              COUNT(*) FILTER (WHERE dep_delay BETWEEN 0.5 AND 2.5), COUNT(NULLIF(dep_delay, 0.5)),
              COUNT(*) FILTER (WHERE dep_delay IS DISTINCT FROM 0.5),
              COUNT(*) FILTER (WHERE dep_delay / 3.0 > 0.3333333),
              COUNT(*) FILTER (WHERE dep_delay * 0.5 >= 0.75), MAX(CASE dep_delay WHEN 0.5 THEN 1 END)
            FROM flights WHERE #;

            SELECT COUNT(*) FROM flights WHERE # UNION SELECT 0.5
            UNION ALL SELECT MAX(distance * 0.5) FROM flights WHERE # UNION ALL SELECT 0.125;

            SELECT dep_delay FROM flights WHERE # INTERSECT SELECT * FROM (VALUES (0.5), (2.0)) t (x);

            SELECT x, COUNT(flight) FROM (VALUES (1.5), (CAST(2 AS BIGINT)), (10000000000)) t (x)
            LEFT JOIN flights ON dep_delay = x AND # GROUP BY x;

            SELECT COUNT(*) FROM flights WHERE # AND dep_delay IN (SELECT 0.5 UNION SELECT 3);

            SELECT origin, SUM(distance + 0.5), SUM(distance * 0.001 * distance), MAX(distance % 2.5),
              SUM(distance / 7.0), CASE WHEN MAX(distance * 0.5) < 0 THEN MAX(distance * 0.5) ELSE 0.125 END,
              SUM(CAST(distance AS DECIMAL(30, 10)) * 1000000000000), ROUND(SUM(distance) / 7.0, 2),
              MIN(distance - 0.0000000000000000000025), MEDIAN(COALESCE(NULLIF(flight, flight), 0.5))
            FROM flights WHERE # GROUP BY origin HAVING COUNT(*) <> 0.5 AND MIN(distance - distance) < 0.5;

            SELECT flight,  SUM(COALESCE(air_time, 0.5)) OVER (PARTITION BY carrier) FROM flights WHERE #;

            SELECT code, CASE WHEN code = 'none' THEN CAST(1 AS BIGINT) ELSE 0.5 END FROM airlines;

            SELECT DISTINCT origin, dest <> '東京' FROM flights WHERE #"""
                .split(";\n\n", -1))
        .map(sql -> sql.replace("#", TODAY));
  }

  @ParameterizedTest
  @MethodSource("statements")
  void throughJdbc(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      Rows.assertEqual(sql, Rows.of(result), oracle.rows(sql, NOW));
    }
  }

  @ParameterizedTest
  @MethodSource("statements")
  void recurring(String sql) throws SQLException {
    Plan plan = flights.plan(List.of(flights.hourly("q", sql, Target.EXACT)));
    flights.replay(
        plan,
        HOURS,
        HOURS / 3,
        (time, answers) -> Rows.assertEqual(sql, answers.apply("q"), oracle.rows(sql, time)));
  }
}
