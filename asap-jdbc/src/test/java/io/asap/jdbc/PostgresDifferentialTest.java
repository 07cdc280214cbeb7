package io.asap.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Compares generated statements with a real PostgreSQL, on each way that ASAP can answer them.
 * {@code -Dasap.seeds=FIRST,COUNT} makes it a long run.
 */
@EnabledIfSystemProperty(named = "asap.postgres", matches = ".+")
final class PostgresDifferentialTest {
  private static final int STATEMENTS = 6;
  private static final double SHARE = 1e-8;

  private static RequestLog log;

  /** Where the rows are, and how the statements recur. */
  enum Setting {
    FILES_ONCE,
    FILES_AT_ANY_TIME,
    FILES_ON_SCHEDULE,
    DATABASE_ONCE,
    DATABASE_AT_ANY_TIME
  }

  @BeforeAll
  static void load(@TempDir Path folder) throws IOException, SQLException {
    log = new RequestLog(folder, 2500);
  }

  @AfterAll
  static void drop() throws SQLException {
    if (log != null) {
      log.close();
    }
  }

  @ParameterizedTest
  @EnumSource
  void answersAsPostgresDoes(Setting setting) throws Exception {
    List<String> seeds =
        com.google.common.base.Splitter.on(',')
            .splitToList(System.getProperty("asap.seeds", "0,1"));
    List<String> differences = new ArrayList<>();
    Multiset<AnswerSource.Kind> sources = EnumMultiset.create(AnswerSource.Kind.class);
    for (int i = 0; i < Integer.parseInt(seeds.get(1)); i++) {
      long seed =
          (Long.parseLong(seeds.get(0)) + i) * Setting.values().length
              + List.of(Setting.values()).indexOf(setting);
      List<String> statements =
          Stream.generate(new StatementGenerator(seed)::next).limit(STATEMENTS).toList();
      compare(setting, seed, statements, differences, sources);
    }
    System.out.println(setting + ": " + sources);
    differences.forEach(System.out::println);
    assertThat(differences.size()).as("differences, which are printed above").isZero();
    assertThat(sources)
        .containsAnyElementsOf(
            switch (setting) {
              case FILES_ONCE -> List.of(AnswerSource.Kind.TABLES);
              case DATABASE_ONCE -> List.of(AnswerSource.Kind.CALCITE);
              default -> List.of(AnswerSource.Kind.PLAN, AnswerSource.Kind.STATES);
            });
  }

  /** Forms that the generator makes seldom or never. */
  @ParameterizedTest
  @EnumSource(names = {"FILES_AT_ANY_TIME", "DATABASE_ONCE", "DATABASE_AT_ANY_TIME"})
  void answersRareFormsAsPostgresDoes(Setting setting) throws Exception {
    List<String> statements =
        """
        SELECT tier, count(*) FROM users u WHERE EXISTS (SELECT 1 FROM requests r WHERE r.user_id = u.user_id AND r.ts > now() - interval '1 day') GROUP BY 1
        SELECT date_trunc('hour', ts + interval '238 days', 'America/New_York'), count(*) FROM requests WHERE ts > now() - interval '9 days' GROUP BY 1
        SELECT date_trunc('hour', ts, 'Asia/Kathmandu'), max(date_trunc('hour', ts, 'UTC+5:45')), count(*) FROM requests WHERE ts >= date_trunc('hour', now(), 'Asia/Kolkata') - interval '1 day' GROUP BY 1
        SELECT coalesce(user_id, '-1') + 1, max(coalesce(latency_ms, '9.5')), min(CASE WHEN status > 300 THEN ts ELSE '2025-03-30' END) FROM requests WHERE ts > now() - interval '1 day' GROUP BY coalesce(user_id, '-1')
        SELECT count(*) AS tenant FROM requests WHERE ts > now() - interval '1 day' GROUP BY requests.tenant ORDER BY requests.tenant DESC LIMIT 1
        SELECT tenant, rank() OVER (), percent_rank() OVER (PARTITION BY method) FROM requests WHERE ts > now() - interval '1 day' GROUP BY tenant, method
        SELECT z, (SELECT count(*) FROM users u WHERE u.user_id < extract(hour from r.z AT TIME ZONE 'Asia/Tokyo')) FROM (SELECT ts::timestamptz AS z FROM requests WHERE ts > now() - interval '6 hours') r
        """
            .lines()
            .toList();
    List<String> differences = new ArrayList<>();
    compare(setting, 1, statements, differences, EnumMultiset.create(AnswerSource.Kind.class));
    assertThat(differences).isEmpty();
  }

  private static void compare(
      Setting setting,
      long seed,
      List<String> statements,
      List<String> differences,
      Multiset<AnswerSource.Kind> sources)
      throws Exception {
    Random random = new Random(seed);
    Path workload = log.workload(yaml(setting, statements));
    // From just before the clocks change in New York until after the last row.
    Instant now =
        RequestLog.START
            .plus(Duration.ofDays(8))
            .plusMillis(random.nextInt((int) Duration.ofDays(8).toMillis()));
    log.postgres().setAutoCommit(false);
    try (Connection holder = RequestLog.connect(workload, now)) {
      for (int round = 0; round < (setting.name().endsWith("ONCE") ? 1 : 3); round++) {
        now =
            now.plusMillis(random.nextInt(RequestLog.pick(random, 100_000, 7_200_000, 50_000_000)));
        now =
            setting == Setting.FILES_ON_SCHEDULE || random.nextInt(4) == 0
                ? now.truncatedTo(ChronoUnit.MINUTES).plusSeconds(60)
                : now;
        if (round > 0 && setting.name().startsWith("FILES")) {
          insertAround(now, holder, random);
        }
        try (Connection asap = RequestLog.connect(workload, now)) {
          for (String sql : statements) {
            ResultTable expected = log.expected(sql, now);
            Optional<String> difference;
            try {
              ResultTable given = ResultTable.of(asap, sql);
              sources.add(given.source());
              difference =
                  given
                      .differenceFrom(expected, false, SHARE)
                      .map(text -> given.source() + ": " + text);
            } catch (SQLException | AssertionError e) {
              difference = Optional.of(Throwables.getRootCause(e).toString());
            }
            if (difference.isPresent()
                && differences.stream().noneMatch(known -> known.contains(sql))) {
              differences.add(
                  "seed %d at %s: %s%n  %s".formatted(seed, now, sql, difference.get()));
            }
          }
        }
      }
    } catch (SQLException e) {
      differences.add("seed %d: %s".formatted(seed, e.getMessage()));
    } finally {
      log.postgres().rollback();
      log.postgres().setAutoCommit(true);
    }
  }

  /** Adds late rows, and rows ahead of the clock, to both. */
  private static void insertAround(Instant now, Connection asap, Random random)
      throws SQLException {
    long millis = Duration.between(RequestLog.START, now).toMillis();
    String rows =
        Stream.generate(
                () ->
                    RequestLog.request(
                        random,
                        millis
                            + 60_000
                            - random.nextInt(RequestLog.pick(random, 200_000, 100_000_000))))
            .limit(6)
            .map(
                line ->
                    Stream.of(line.split(",", -1))
                        .map(
                            cell ->
                                cell.isEmpty()
                                    ? "NULL"
                                    : cell.matches("[\\d.]+") ? cell : "'" + cell + "'")
                        .collect(joining(", ", "(", ")")))
            .collect(joining(", "));
    Jdbc.update(asap, "INSERT INTO requests VALUES " + rows);
    Jdbc.update(log.postgres(), "INSERT INTO requests VALUES " + rows);
  }

  private static String yaml(Setting setting, List<String> statements) {
    boolean inFiles = setting.name().startsWith("FILES");
    String data = "data: " + (inFiles ? RequestLog.FILES : log.database());
    String table = inFiles ? "requests" : "public.requests";
    return setting.name().endsWith("ONCE")
        ? data
        : String.join(
            "\n",
            data,
            "statistics: {%s: %s}".formatted(table, RequestLog.BUSY),
            inFiles ? "" : "evidence: {%s: {settles_after: 5m}}".formatted(table),
            "defaults: {dialect: postgresql, every: 1m, any_time: %s}"
                .formatted(setting != Setting.FILES_ON_SCHEDULE),
            statements.stream()
                .map(sql -> "  - sql: |\n      " + sql)
                .collect(joining("\n", "queries:\n", "\n")));
  }
}
