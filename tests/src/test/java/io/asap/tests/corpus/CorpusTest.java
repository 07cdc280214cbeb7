package io.asap.tests.corpus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.engine.QueryStatus;
import io.asap.input.FilePatterns;
import io.asap.milp.MilpSelector;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.plan.Planning;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rules.AsapRules;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Plans and runs the public rules and dashboards in the folder that {@code asap.corpus} names. */
class CorpusTest {
  /** The reasons that put a query outside the count, by what they show. */
  private static final Map<String, String> EXCUSES =
      ImmutableMap.of(
          "native histograms", ".*native histograms.*",
          "MetricsQL", ".*unknown function 'histogram_share'.*");

  private final Multiset<String> counts = TreeMultiset.create();
  private final List<String> differences = new ArrayList<>();

  @Test
  void plansNearlyEveryExpressionAndAnswersAsTheBaselineDoes() {
    Stream.of("rules", "dashboards")
        .flatMap(folder -> FilePatterns.filesOf(corpus().resolve(folder)).stream())
        .forEach(this::check);
    counts.forEachEntry((what, count) -> System.out.printf("%6d %s%n", count, what));

    int planned = counts.count("planned");
    assertThat(differences).isEmpty();
    assertThat(planned).isPositive().isGreaterThanOrEqualTo(99 * counts.count("refused"));
    assertThat(counts.count("planned, executed")).isEqualTo(planned);
    assertThat(counts.count("planned, with a non-empty answer")).isGreaterThan(planned * 3 / 4);
    assertThat(counts.count("planned, merged window states")).isGreaterThan(planned / 4);
  }

  @Test
  void burnRateWindowsShareTheirStates() {
    Engine engine = Engine.load(List.of(corpus().resolve("rules/sloth")), Defaults.NONE);
    Plan plan = engine.planner().explore(engine.workload()).select();
    assertThat(plan.nodes())
        .filteredOn(node -> node.rel() instanceof SummaryTumblingWindowChain)
        .map(node -> String.join(" ", node.queries()))
        .anySatisfy(
            readers ->
                assertThat(readers).contains("ratio_rate6h", "ratio_rate1d", "ratio_rate3d"));
  }

  private void check(Path file) {
    Engine engine =
        Engine.load(List.of(file), new Defaults(null, null, Deployment.Objective.LATENCY));
    engine.statuses().forEach(this::count);
    Planning planning = planner(engine).explore(engine.workload());
    Plan plan = planning.select();
    for (Query query : engine.workload().queries()) {
      CorpusTrial trial = new CorpusTrial(query, plan, planning.baseline());
      differences.addAll(trial.differences);
      counts.add("planned, executed", trial.executed ? 1 : 0);
      counts.add("planned, with a non-empty answer", trial.answered ? 1 : 0);
      counts.add("planned, merged window states", trial.merged ? 1 : 0);
      if (!trial.executed) {
        System.out.println("never executed: " + query.text());
      }
    }
  }

  private void count(QueryStatus status) {
    if (status.outcome() == QueryStatus.Outcome.REFUSED) {
      assertThat(status.reason()).matches("(?s)line \\d+, column \\d+: .+");
      Optional<String> excuse =
          EXCUSES.keySet().stream()
              .filter(key -> status.reason().matches(EXCUSES.get(key)))
              .findFirst();
      counts.add(excuse.map(kind -> "not counted: " + kind).orElse("refused"));
      if (excuse.isEmpty()) {
        System.out.println(status.place() + ": " + status.reason());
      }
    } else {
      counts.add(status.reason().isEmpty() ? "planned" : "skipped: " + status.reason());
    }
  }

  /**
   * Dense samples, with latency as the objective, make window states pay. With no time for the
   * solver, plans are greedy and repeatable.
   */
  private static Planner planner(Engine engine) {
    SourceStatistics dense =
        SourceStatistics.ofMetric(SourceStatistics.Origin.DECLARED, 100_000, 10, Map.of());
    Statistics statistics = new Statistics(Maps.toMap(engine.sources(), source -> dense));
    return new Planner(
        AsapRules.ALL, new StatisticsCostModel(statistics), new MilpSelector(Duration.ZERO));
  }

  private static Path corpus() {
    String folder = System.getProperty("asap.corpus", "");
    assumeTrue(!folder.isEmpty(), "set -Dasap.corpus to run this test");
    return Path.of(folder);
  }
}
