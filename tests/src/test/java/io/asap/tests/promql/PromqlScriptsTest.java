package io.asap.tests.promql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.asap.function.EvaluationException;
import io.asap.promql.LoweredPromql;
import io.asap.promql.PromqlFrontend;
import io.asap.promql.PromqlOptions;
import io.asap.promql.ResultType;
import io.asap.series.Labels;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.Executable;
import org.opentest4j.TestAbortedException;

/**
 * Runs Prometheus's own test scripts, each case through the baseline and through the optimized
 * plan. Values, order and failures are compared; Prometheus's annotations and error texts are not.
 */
class PromqlScriptsTest {
  /** The relative tolerance of Prometheus's runner. */
  private static final double TOLERANCE = 1e-6;

  /** Enough for queries to share states, and few enough to be planned at once. */
  private static final int CASES_PER_WORKLOAD = 5;

  private static final String PASSED = "passed";
  private static final String FAILED = "failed";
  private static final String WINDOWED = "passed, reading window states";

  private record Sample(Labels labels, long time) {}

  private final Multiset<String> outcomes = TreeMultiset.create();

  @TestFactory
  List<DynamicNode> scripts() throws IOException {
    String corpus = System.getProperty("asap.corpus", "");
    Path directory = Path.of(corpus, "promql-scripts");
    assumeTrue(!corpus.isEmpty() && Files.isDirectory(directory), "asap.corpus has no scripts");
    List<DynamicNode> tests = new ArrayList<>();
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".test")).sorted().toList()) {
        tests.add(tests(Script.read(file)));
      }
    }
    tests.add(dynamicTest("most cases run, and read window states", this::summarize));
    return tests;
  }

  @TestFactory
  DynamicNode cornersThatTheScriptsLeaveOut() throws IOException, URISyntaxException {
    return tests(Script.read(Path.of(PromqlScriptsTest.class.getResource("corners.test").toURI())));
  }

  private void summarize() {
    System.out.printf("PromQL scripts: %d failed%n", outcomes.count(FAILED));
    outcomes.entrySet().stream()
        .filter(outcome -> !outcome.getElement().equals(FAILED))
        .forEach(
            outcome -> System.out.printf("%6d %s%n", outcome.getCount(), outcome.getElement()));
    int cases = outcomes.size() - outcomes.count(WINDOWED);
    assertThat(outcomes.count(PASSED)).isGreaterThan(cases / 2);
    assertThat(outcomes.count(WINDOWED)).isGreaterThan(outcomes.count(PASSED) / 2);
  }

  private DynamicNode tests(Script script) {
    return dynamicContainer(
        script.name(),
        script.blocks().stream()
            .flatMap(
                block ->
                    Lists.partition(block.cases(), CASES_PER_WORKLOAD).stream()
                        .flatMap(cases -> tests(cases, block.loads()))));
  }

  private Stream<DynamicTest> tests(List<Script.Case> cases, List<Script.Load> loads) {
    // The trials plan on first use, by when every case has added its query.
    List<Query> queries = new ArrayList<>();
    ScriptRun baseline = ScriptRun.baseline(loads, queries);
    ScriptRun optimized = ScriptRun.optimized(loads, queries);
    List<DynamicTest> tests = new ArrayList<>();
    for (Script.Case test : cases) {
      Executable check = prepare(test, loads, queries, baseline, optimized);
      tests.add(dynamicTest(test.name(), () -> count(test.name(), check)));
    }
    return tests.stream();
  }

  private void count(String place, Executable check) throws Throwable {
    try {
      check.execute();
      outcomes.add(PASSED);
    } catch (TestAbortedException e) {
      outcomes.add("skipped: " + e.getMessage());
      throw e;
    } catch (AssertionError | RuntimeException e) {
      outcomes.add(FAILED);
      throw new AssertionError(place + ": " + e, e);
    }
  }

  private Executable prepare(
      Script.Case test,
      List<Script.Load> loads,
      List<Query> queries,
      ScriptRun baseline,
      ScriptRun optimized) {
    Optional<String> refused = Needs.inText(test.query());
    if (refused.isPresent()) {
      return () -> {
        assertThatThrownBy(() -> translate(test))
            .isInstanceOf(InputException.class)
            .hasMessageContaining("is not supported");
        abort(refused.get());
      };
    }
    LoweredPromql query;
    try {
      query = translate(test);
    } catch (InputException e) {
      return () -> {
        assertThat(test.expectation("fail")).as(e.getMessage()).isPresent();
        assertThat(e).hasMessageNotContaining("is not supported");
      };
    }
    Optional<String> need = Needs.onData(test, query.rel(), loads);
    if (need.isPresent()) {
      return () -> abort(need.get());
    }
    queries.add(ScriptRun.query(test, query.rel()));
    return () -> {
      check(test, query.type(), baseline, "baseline");
      check(test, query.type(), optimized, "optimized plan");
      if (optimized.usesWindowStates(test)) {
        outcomes.add(WINDOWED);
      }
    };
  }

  private static LoweredPromql translate(Script.Case test) {
    Script.Steps steps = test.steps();
    return new PromqlFrontend(
            PromqlOptions.DEFAULT.withRange(steps.start(), steps.end(), steps.step()))
        .translate(test.query());
  }

  private static void check(Script.Case test, ResultType type, ScriptRun trial, String plan) {
    if (test.expectation("fail").isPresent()) {
      assertThatThrownBy(() -> actual(test, type, trial), plan)
          .isInstanceOf(EvaluationException.class);
      return;
    }
    Optional<String> quoted = test.expectation("string");
    if (quoted.isPresent()) {
      assertThat(actual(test, type, trial).values())
          .as(plan)
          .containsExactly(quoted.get().substring(1, quoted.get().length() - 1));
      return;
    }
    Map<Sample, Object> actual = actual(test, type, trial);
    Map<Sample, Double> expected = expected(test);
    assertThat(actual.keySet()).as(plan).containsExactlyInAnyOrderElementsOf(expected.keySet());
    if (test.expectation("ordered").isPresent()) {
      assertThat(actual.keySet()).as(plan).containsExactlyElementsOf(expected.keySet());
    }
    expected.forEach(
        (sample, value) ->
            assertThat((Double) actual.get(sample))
                .as("%s, %s", plan, sample)
                .matches(found -> isClose(found, value), "close to " + value));
  }

  private static Map<Sample, Object> actual(Script.Case test, ResultType type, ScriptRun trial) {
    ImmutableMap.Builder<Sample, Object> samples = ImmutableMap.builder();
    for (long time : test.steps().times()) {
      for (Object[] row : trial.evaluate(test, time)) {
        samples.put(
            new Sample((Labels) row[0], type == ResultType.MATRIX ? (Long) row[2] : time), row[1]);
      }
    }
    return samples.buildOrThrow();
  }

  private static Map<Sample, Double> expected(Script.Case test) {
    long[] times = test.resultSteps().times();
    Map<Sample, Double> samples = new LinkedHashMap<>();
    for (ScriptSeries series : test.result()) {
      for (int i = 0; i < series.points().size(); i++) {
        if (series.points().get(i).kind() == ScriptSeries.Kind.FLOAT) {
          samples.put(new Sample(series.labels(), times[i]), series.points().get(i).value());
        }
      }
    }
    return samples;
  }

  private static boolean isClose(double a, double b) {
    if (!Double.isFinite(a) || !Double.isFinite(b)) {
      return Double.compare(a, b) == 0;
    }
    return Math.abs(a - b) <= TOLERANCE * Math.max(Math.abs(a), Math.abs(b));
  }
}
