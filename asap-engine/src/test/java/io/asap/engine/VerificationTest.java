package io.asap.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Range;
import io.asap.accuracy.Basis;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Target;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Passes off the exact plan of one query as a plan for another, whose error is then known. */
class VerificationTest {
  @TempDir Path folder;

  @Test
  void measuresRankErrorAmongTheTrueValues() throws IOException {
    Target target = Target.of(ErrorMetric.RANK, 0.05);
    Verification.Check near = check(percentile(0.5), percentile(0.53), target);
    assertThat(near.worstError()).isCloseTo(0.02, within(1e-9));
    assertThat(near.passed()).isTrue();

    Verification.Check far = check(percentile(0.5), percentile(0.2), target);
    assertThat(far.worstError()).isCloseTo(0.3, within(1e-9));
    assertThat(far.misses()).isEqualTo(2);
    assertThat(far.passed()).isFalse();
  }

  @Test
  void measuresRelativeAndAbsoluteError() throws IOException {
    String truth = "SELECT k, MAX(x) FROM t GROUP BY k";
    String off = "SELECT k, MAX(x) + 500 FROM t GROUP BY k";
    assertThat(check(truth, off, Target.of(ErrorMetric.RELATIVE, 0.1)).worstError())
        .isEqualTo(0.05);
    assertThat(check(truth, off, Target.of(ErrorMetric.ABSOLUTE, 499)).passed()).isFalse();
  }

  @Test
  void failsOnARowThatIsWrongMissingOrExtra() throws IOException {
    String truth = "SELECT k, AVG(x * 1e0) FROM t WHERE k = 'a' GROUP BY k";
    assertThat(check(truth, truth.replace("1e0", "1.00000000001e0"), Target.EXACT).passed())
        .isTrue();
    assertThat(
            check(truth, truth.replace("1e0", "1.000001e0"), Target.EXACT)
                .firstFault()
                .orElseThrow())
        .contains("the baseline has [a, 3383.5]");
    assertThat(check(truth, truth.replace("'a'", "'c'"), Target.EXACT).missingRows()).isEqualTo(1);
    assertThat(check(truth, truth.replace("= 'a'", "<> 'c'"), Target.EXACT).extraRows())
        .isEqualTo(1);
  }

  @Test
  void letsALimitKeepEitherOfTwoRowsThatTie() throws IOException {
    String truth = "SELECT k, COUNT(*) AS n FROM t GROUP BY k ORDER BY n LIMIT 1";
    assertThat(
            check(truth, "SELECT k, COUNT(*) FROM t WHERE k = 'a' GROUP BY k", Target.EXACT)
                .passed())
        .isTrue();
    assertThat(
            check(truth, "SELECT k, COUNT(*) FROM t WHERE k = 'b' GROUP BY k", Target.EXACT)
                .passed())
        .isTrue();
    assertThat(
            check(truth, "SELECT k, COUNT(*) - 1 FROM t WHERE k = 'b' GROUP BY k", Target.EXACT)
                .passed())
        .isFalse();
  }

  @Test
  void failsOnAWrongRowThatRanksTheSame() throws IOException {
    String truth = "SELECT k, MAX(x) FROM t GROUP BY k ORDER BY k LIMIT 1";
    Verification.Check check = check(truth, truth.replace("MAX", "MIN"), Target.EXACT);
    assertThat(check.passed()).isFalse();
    assertThat(check.firstFault().orElseThrow())
        .contains("[a, 1] where the baseline has [a, 10000]");
  }

  @Test
  void allowsNoMissOfAGuaranteeThatCannotFail() throws IOException {
    String truth = "SELECT k, MAX(x) FROM t WHERE k = 'a' GROUP BY k";
    String off = truth.replace("MAX(x)", "MAX(x) + 500");
    Target target = Target.of(ErrorMetric.RELATIVE, 0.01);
    assertThat(check(truth, off, target, 0.01).passed()).isTrue();
    assertThat(check(truth, off, target, 0).passed()).isFalse();
  }

  @Test
  void givesAnInterpolatedOrRepeatedValueAllItsRanks() {
    assertThat(RankProbes.rankError(new double[] {30, 10, 20}, 0.99, 29.8))
        .isCloseTo(0, within(1e-12));
    assertThat(RankProbes.rankError(new double[] {1, 2, 2, 2, 3}, 0.25, 2)).isZero();
    assertThat(RankProbes.rankError(new double[] {1, 2}, 1, 2.5)).isEqualTo(1);
  }

  @Test
  void allowsTheMissesThatTheConfidenceExplains() {
    assertThat(QueryChecker.allowedMisses(1000, 0.01)).isEqualTo(21);
    assertThat(QueryChecker.allowedMisses(1000, 0)).isZero();
  }

  private static String percentile(double fraction) {
    return "SELECT k, PERCENTILE_DISC("
        + fraction
        + ") WITHIN GROUP (ORDER BY x) FROM t GROUP BY k";
  }

  private Verification.Check check(String asked, String answered, Target target)
      throws IOException {
    return check(asked, answered, target, target.failureProbability());
  }

  /** The table holds the squares of 1 to 100 for each of two keys. */
  private Verification.Check check(
      String asked, String answered, Target target, double claimedFailure) throws IOException {
    Files.writeString(
        folder.resolve("t.csv"),
        IntStream.rangeClosed(1, 100)
            .mapToObj(i -> "2024-01-01,a,%1$d\n2024-01-01,b,%1$d\n".formatted(i * i))
            .collect(joining("", "ts,k,x\n", "")));
    Engine engine = load(asked, target);
    Engine other = load(answered, Target.EXACT);
    Plan plan = other.planner().baseline(other.workload());
    Guarantee claim = new Guarantee(target.metric(), target.error(), claimedFailure);
    PlannedQuery forged =
        new PlannedQuery(
            engine.workload().queries().get(0),
            plan.queries().get(0).node(),
            List.of(Guarantee.EXACT, claim),
            Basis.NONE,
            Map.of());
    return engine
        .verify(
            new Plan(plan.nodes(), List.of(forged), plan.deployment(), plan.evidence(), 0, 0),
            Range.all(),
            share -> {})
        .checks()
        .get(0);
  }

  private Engine load(String sql, Target target) throws IOException {
    String workload =
        "data: [{table: t, files: [t.csv], time: ts}]\nqueries: [{sql: \"" + sql + "\"}]";
    return Engine.load(
        List.of(Files.writeString(folder.resolve("w.yaml"), workload)),
        new Defaults(null, target, null));
  }
}
