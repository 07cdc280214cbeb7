package io.asap.tests.sql;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.data.StoredEventTable;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.format.PlanFormat;
import io.asap.milp.MilpSelector;
import io.asap.plan.CostModel;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.Planner;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rules.AsapRules;
import io.asap.runtime.PlanRuntime;
import io.asap.sql.SqlFrontend;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.calcite.rel.RelNode;

/** The flights that left New York in the first half of 2013, and a small table of airlines. */
final class Flights {
  static final long HOUR = 3_600_000;
  static final long NEW_YEAR = Instant.parse("2013-01-01T00:00:00Z").toEpochMilli();

  /** Takes the answers of one evaluation time. */
  interface Check {
    void accept(long time, Function<String, List<List<Object>>> answers) throws SQLException;
  }

  private final Path files;
  private final Path airlines;
  private final Path workload;
  private final Engine engine;

  /** Cuts out the first days, because reading the rest would take longer than the tests. */
  Flights(Path folder, int days) throws IOException {
    String corpus = System.getProperty("asap.corpus");
    assumeTrue(corpus != null, "set asap.corpus to run on the flights");
    Path all = Path.of(corpus, "data", "nycflights13", "flights-h1.csv.gz");
    String end = LocalDate.of(2013, 1, 1).plusDays(days).toString();
    try (InputStream in = new GZIPInputStream(Files.newInputStream(all))) {
      files =
          Files.write(
              folder.resolve("flights.csv"),
              new String(in.readAllBytes(), UTF_8)
                  .lines()
                  .filter(line -> line.startsWith("ts") || line.compareTo(end) < 0)
                  .toList());
    }
    airlines =
        Files.writeString(
            folder.resolve("airlines.csv"),
            "code,alliance\nUA,star\nUS,star\nAA,oneworld\nDL,skyteam\nB6,\nZZ,idle\n");
    workload =
        Files.writeString(
            folder.resolve("flights.yaml"),
            """
            data:
              - {table: flights, files: ['%s'], time: ts}
              - {table: airlines, files: [airlines.csv]}
            """
                .formatted(files));
    engine = Engine.load(List.of(workload), Defaults.NONE);
  }

  Path files() {
    return files;
  }

  Path airlines() {
    return airlines;
  }

  Path workload() {
    return workload;
  }

  Query hourly(String name, String sql, Target target) {
    RelNode rel = new SqlFrontend(engine.schema()).lower(sql).rel();
    return new Query(name, sql, rel, Schedule.every(HOUR), target);
  }

  Plan plan(List<Query> queries) {
    return plan(queries, engine.planner());
  }

  /** Plans as if there were a hundred flights a second, so that states pay wherever they can. */
  Plan planAsIfBusy(List<Query> queries) {
    SourceStatistics busy =
        SourceStatistics.ofTable(SourceStatistics.Origin.DECLARED, 100, Map.of(), Map.of());
    CostModel costs = new StatisticsCostModel(new Statistics(Map.of("flights", busy)));
    return plan(queries, new Planner(AsapRules.ALL, costs, new MilpSelector()));
  }

  private static Plan plan(List<Query> queries, Planner planner) {

    return planner.explore(new Workload(queries, Deployment.DEFAULT, Evidence.NONE)).select();
  }

  /** Replays some hours from New Year on, and checks every so many of them. */
  void replay(Plan plan, int hours, int stride, Check check) throws SQLException {
    // The plan goes through its file, which so is tried on every kind of SQL.
    PlanRuntime runtime =
        new PlanRuntime(PlanFormat.read(PlanFormat.write(plan, List.of()).toString()));
    StoredEventTable table = engine.data().eventTables().get(0);
    int row = 0;
    for (int hour = 0; hour <= hours; hour++) {
      long time = NEW_YEAR + hour * HOUR;
      for (; table.timeOf(table.rows().get(row)) <= time; row++) {
        runtime.addRow(table.name(), table.rows().get(row));
      }
      runtime.advanceTo(time);
      if (hour % stride == 0) {
        check.accept(
            time,
            name -> runtime.evaluate(name, time).rows().stream().map(Arrays::asList).toList());
      }
    }
  }

  /** Returns the families whose states a plan keeps in windows for a query. */
  static Set<String> windowStates(Plan plan, String query) {
    return plan.nodes().stream()
        .filter(node -> node.queries().contains(query))
        .map(PlanNode::rel)
        .flatMap(
            rel ->
                rel instanceof SummaryTumblingWindowChain chain
                    ? Stream.of(chain.summary().family().name())
                    : Stream.empty())
        .collect(toImmutableSet());
  }
}
