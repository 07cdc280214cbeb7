package io.asap.tests.topk;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Range;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.engine.Evaluation;
import io.asap.engine.Verification;
import io.asap.plan.Plan;
import io.asap.rel.FinalizeExactAccumulator;
import io.asap.rel.Members;
import io.asap.runtime.Membership;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the answer of a top-k says about itself, and what verification makes of it. */
class TopKAnswersTest {
  private static final long TIME = Instant.parse("2025-01-01T01:00:00Z").toEpochMilli();
  private static final String FROM =
      " FROM t WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND ts <= CURRENT_TIMESTAMP GROUP BY item";
  private static final String SUMS =
      "SELECT item, SUM(w) AS s" + FROM + " ORDER BY s DESC NULLS LAST LIMIT 2";
  private static final String COUNTS =
      "SELECT item, COUNT(w) AS n" + FROM + " ORDER BY n DESC LIMIT 2";
  private static final String NAMES = "SELECT item" + FROM + " ORDER BY COUNT(*) DESC LIMIT 2";
  private static final String TARGET = "{frequency: 0.01}";
  private static final String EXACT_MEMBERS = "{frequency: 0.01, membership: exact}";

  @TempDir Path folder;

  /**
   * Loads a query of {@code t(ts, item, w)}. A row is {@code item,w}, and may end in {@code
   * *copies}.
   */
  private Engine load(String sql, String accuracy, String... rows) throws IOException {
    StringBuilder csv = new StringBuilder("ts,item,w\n");
    for (String row : rows) {
      String[] parts = row.split("\\*", -1);
      csv.append(
          ("2025-01-01T00:30:00Z," + parts[0] + "\n")
              .repeat(parts.length == 1 ? 1 : Integer.parseInt(parts[1])));
    }
    Files.writeString(folder.resolve("t.csv"), csv);
    String yaml =
        """
        data: [{table: t, files: [t.csv], time: ts}]
        statistics: {t: {distinct: {item: 1000}}}
        evidence: {t.w: {min: 0}, t.item: {max_distinct: 1000, rank_gap: 0.1}}
        queries: [{name: top, sql: "%s", every: 1h, accuracy: %s}]
        """
            .formatted(sql, accuracy);
    return Engine.load(List.of(Files.writeString(folder.resolve("top.yaml"), yaml)), Defaults.NONE);
  }

  private static Evaluation answer(Engine engine, Plan plan) {
    return engine.replay(plan).evaluate(engine.workload().queries().get(0), TIME);
  }

  private static Evaluation sketched(Engine engine, String family) {
    return verified(engine, Steering.sketched(engine, family));
  }

  private static Evaluation verified(Engine engine, Plan plan) {
    assertThat(verify(engine, plan).firstFault()).isEmpty();
    return answer(engine, plan);
  }

  private static Verification.Check verify(Engine engine, Plan plan) {
    return engine.verify(plan, Range.singleton(TIME), progress -> {}).checks().get(0);
  }

  private static List<String> rows(Evaluation answer) {
    return answer.rows().stream().map(Arrays::toString).toList();
  }

  @Test
  void largeAndFractionalSumsAreRight() throws IOException {
    Evaluation large =
        sketched(load(SUMS, TARGET, "a,3000000000*3", ",5000000001", "c,7"), "count-min");
    assertThat(rows(large)).containsExactly("[a, 9000000000]", "[null, 5000000001]");
    assertThat(large.membership()).isEqualTo(Membership.CERTIFIED);
    assertThat(rows(sketched(load(SUMS, TARGET, "a,0.25*3", "b,0.875", "c,0.5"), "count-min")))
        .containsExactly("[b, 0.875]", "[a, 0.75]");
  }

  @Test
  void itemsWithNoWeightFillTheRanking() throws IOException {
    assertThat(rows(sketched(load(SUMS, TARGET, "a,", "b,2"), "count-min")))
        .containsExactly("[b, 2]", "[a, null]");
    assertThat(rows(sketched(load(COUNTS, TARGET, "a,*5", "b,2"), "frequent-items")))
        .containsExactly("[b, 1]", "[a, 0]");
  }

  @ParameterizedTest
  @CsvSource({
    "count-min, 300, UNCERTIFIED", "count-min, 298, UNCERTIFIED", "count-min, 280, CERTIFIED",
    "frequent-items, 300, UNCERTIFIED", "frequent-items, 299, UNCERTIFIED",
        "frequent-items, 280, CERTIFIED"
  })
  void tiesAndNearTiesAreNotCertified(String family, int third, Membership expected)
      throws IOException {
    Engine engine = load(COUNTS, TARGET, "a,1*400", "b,1*300", "c,1*" + third);
    assertThat(verified(engine, Steering.smallest(engine, family)).membership())
        .isEqualTo(expected);
  }

  @Test
  void negativeWeightIsReportedAndFailsVerification() throws IOException {
    Engine engine = load(SUMS, TARGET, "a,10", "a,-9", "b,5", "c,3");
    Plan plan = Steering.sketched(engine, "count-min");
    Evaluation answer = answer(engine, plan);
    assertThat(answer.warnings()).anyMatch(warning -> warning.contains("negative"));
    assertThat(answer.membership()).isEqualTo(Membership.UNCERTIFIED);
    assertThat(answer.scoreErrors().interval(10)).isEmpty();
    // The score of a is 9 too high, and the total is 9.
    assertThat(verify(engine, plan).worstError()).isEqualTo(1.0);
  }

  @Test
  void gapThatIsNotThereIsReported() throws IOException {
    Evaluation answer =
        sketched(load(COUNTS, EXACT_MEMBERS, "a,1*9", "b,1*5", "c,1*5"), "frequent-items");
    assertThat(answer.warnings()).anyMatch(warning -> warning.contains("gap after rank 2"));
  }

  @Test
  void candidatesAreCountedExactly() throws IOException {
    Engine engine = load(NAMES, EXACT_MEMBERS, "a,1*5", ",1*9", "c,1");
    Plan plan =
        Steering.without(
            engine,
            rel ->
                rel instanceof FinalizeExactAccumulator
                    || (rel instanceof Aggregate
                        && Members.find(rel.getInput(0), Join.class).isEmpty()));
    Evaluation answer = answer(engine, plan);
    assertThat(plan.queries().get(0).guarantee().isExact()).isTrue();
    assertThat(rows(answer)).containsExactly("[null]", "[a]");
    assertThat(answer.membership()).isEqualTo(Membership.CERTIFIED);
  }

  @Test
  void exactPlanClaimsNoCertificate() throws IOException {
    Engine engine = load(COUNTS, "exact", "a,1", "b,1", "c,1");
    assertThat(answer(engine, engine.planner().explore(engine.workload()).select()).membership())
        .isEqualTo(Membership.EXACT);
  }

  @Test
  void verificationPairsRowsThatShowNoItem() throws IOException {
    Engine engine =
        load(
            "SELECT COUNT(*) AS n" + FROM + " ORDER BY n DESC LIMIT 2",
            TARGET,
            "a,1*9",
            "b,1*5",
            "c,1");
    assertThat(rows(sketched(engine, "frequent-items"))).containsExactly("[9]", "[5]");
  }
}
