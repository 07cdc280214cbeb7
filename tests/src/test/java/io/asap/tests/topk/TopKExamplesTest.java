package io.asap.tests.topk;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.MoreCollectors;
import com.google.common.collect.Range;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.engine.Evaluation;
import io.asap.engine.Verification;
import io.asap.memo.Group;
import io.asap.memo.Memo;
import io.asap.plan.Plan;
import io.asap.rel.FinalizeExactAccumulator;
import io.asap.rel.PartitionedSort;
import io.asap.rel.RawDataMerge;
import io.asap.rel.Sliced;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryEstimate;
import io.asap.rel.SummaryMerge;
import io.asap.rel.TimeRange;
import io.asap.runtime.Membership;
import io.asap.series.Labels;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Project;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The examples of a top-k. */
class TopKExamplesTest {
  private static final long START = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();

  /** Where the Count-Min is built, and from what. */
  enum Phase {
    QUERY_TIME(Timing.QUERY_TIME, TimeRange.class),
    INGESTION_FROM_RAW_WINDOWS(Timing.INGESTION_TIME, RawDataMerge.class),
    INGESTION_FROM_STATE_WINDOWS(Timing.INGESTION_TIME, SummaryMerge.class);

    private final Timing timing;
    private final Class<? extends Sliced> source;

    Phase(Timing timing, Class<? extends Sliced> source) {
      this.timing = timing;
      this.source = source;
    }

    boolean excludes(RelNode rel) {
      return isCountMin(rel)
          ? Traits.of(rel).timing() != timing
          : rel instanceof Sliced && !source.isInstance(rel);
    }
  }

  private static Engine load(String example) {
    return Engine.load(
        List.of(Path.of(System.getProperty("asap.root"), "examples", example)), Defaults.NONE);
  }

  private static boolean isCountMin(RelNode rel) {
    return rel instanceof SummaryAgg build && build.summary().family().name().equals("count-min");
  }

  @Test
  void fusedStateItsReadoutAndTheProjectionAreGroups() {
    Engine engine = load("no-hidden-chains.yaml");
    Memo memo = engine.planner().explore(engine.workload()).memo();
    Group state =
        memo.groups().stream()
            .filter(
                group ->
                    group
                        .coverage()
                        .filter(
                            held ->
                                held.slice() != null && held.family().name().equals("count-min"))
                        .isPresent())
            .collect(MoreCollectors.onlyElement());
    assertThat(state.logical()).isNotEmpty().allMatch(build -> isCountMin(build.rel()));

    Group readout = onlyReader(state, SummaryEstimate.class);
    Group ranked = onlyReader(onlyReader(readout, Project.class), PartitionedSort.class);
    assertThat(onlyReader(ranked, Project.class)).isSameAs(memo.roots().get(0));
  }

  private static Group onlyReader(Group group, Class<? extends RelNode> operator) {
    Group reader = Iterables.getOnlyElement(group.parents());
    assertThat(reader.logical())
        .isNotEmpty()
        .allMatch(candidate -> operator.isInstance(candidate.rel()));
    return reader;
  }

  @Test
  void fusedSketchMeetsItsTarget() {
    Engine engine = load("no-hidden-chains.yaml");
    Plan plan =
        Steering.sketched(
            engine,
            "count-min",
            rel -> rel instanceof Aggregate || rel instanceof FinalizeExactAccumulator);
    Verification.Check check = engine.verify(plan, Range.all(), progress -> {}).checks().get(0);
    assertThat(check.passed()).as("%s", check).isTrue();
    assertThat(check.values()).isEqualTo(10 * check.evaluations());
    assertThat(check.misses()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void groupedTopKHasTheSameScoresAtEveryEvaluation(Phase phase) {
    Engine engine = load("grouped-top-k.yaml");
    Plan plan = Steering.sketched(engine, "count-min", phase::excludes);
    List<Evaluation> answers = new ArrayList<>();
    engine.replay(plan).run(Range.closed(START + 60_000, START + 600_000), answers::add);

    assertThat(answers).hasSize(55);
    for (Evaluation answer : answers) {
      assertThat(answer.rows())
          .extracting(
              row ->
                  String.format(
                      Locale.ROOT,
                      "%s/%s %.9f",
                      ((Labels) row[0]).get("job"),
                      ((Labels) row[0]).get("service"),
                      (Double) row[1]))
          .containsExactlyInAnyOrder(
              "api/auth 12.000000000",
              "api/checkout 9.000000000",
              "batch/ingest 8.000000000",
              "batch/export 6.000000000");
      assertThat(answer.membership()).isEqualTo(Membership.CERTIFIED);
      assertThat(answer.warnings()).isEmpty();
    }
  }
}
