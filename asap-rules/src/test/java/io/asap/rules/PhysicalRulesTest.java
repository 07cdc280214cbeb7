package io.asap.rules;

import static io.asap.rules.WorkloadFixture.has;
import static io.asap.rules.WorkloadFixture.promql;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.memo.Candidate;
import io.asap.memo.Edge;
import io.asap.memo.Edges;
import io.asap.memo.Memo;
import io.asap.rel.FinalizeExactAccumulator;
import io.asap.time.Schedule;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.workload.Deployment;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Stage 2, and the physical edges between its candidates. */
class PhysicalRulesTest {
  private static final Schedule GRAPH = Schedule.every(60_000).withHistory(3_600_000);

  @Test
  void offersEachScheduleThatReachesAGroup() {
    promql("rate(x[1m])")
        .and("rate(x[1m]) * 2")
        .on(Schedule.every(60_000))
        .addedBy(AsapRules.QUERY_TIME)
        .filteredOn(has("Finalize"))
        .hasSize(4)
        .anyMatch(has("None; every 10s"))
        .anyMatch(has("OneEvaluation; every 1m"));
  }

  @Test
  void readsNoRawRowsBeyondWhatIsRetained() {
    WorkloadFixture fixture = promql("rate(x[2h])").deployed(d -> d.withRawRetention(0, 3_600_000));
    fixture
        .addedBy(AsapRules.QUERY_TIME)
        .noneMatch(has("TimeRange"))
        .noneMatch(has("RawDataMerge"));
    fixture.pruned().anyMatch(has("retained for at most 1h"));
  }

  @Test
  void offersEveryOperatorAtIngestionButNeverForOneEvaluation() {
    promql("sum(rate(x[1m]))")
        .addedBy(AsapRules.INGESTION_TIME)
        .anyMatch(has("Chain", "AcrossEvaluations"))
        .anyMatch(has("Aggregate", "None"))
        .anyMatch(has("Aggregate", "AcrossEvaluations"))
        .noneMatch(has("OneEvaluation"));
  }

  @Test
  void precomputesNothingForTimesNotKnownInAdvance() {
    promql("rate(x[1h])")
        .on(Schedule.every(60_000).withAnyTime(true))
        .addedBy(AsapRules.INGESTION_TIME)
        .isNotEmpty()
        .allMatch(has("Chain").or(has("TableScan")));
  }

  @Test
  void ingestsNothingWithoutAPipeline() {
    WorkloadFixture fixture =
        promql("rate(x[1m])").deployed(d -> d.with(Deployment.Capability.INGESTION, false));
    fixture.withRule(AsapRules.INGESTION_TIME).checkUnchanged();
    fixture.pruned().anyMatch(has("no ingestion pipeline"));
  }

  @Test
  void keepsTheResultsOfAGraphOrASubquery() {
    promql("sum(rate(x[5m]))")
        .on(GRAPH)
        .addedBy(AsapRules.KEPT_RESULT)
        .anyMatch(has("Aggregate", "SUM", "history 1h"));
    promql("max_over_time(rate(x[5m])[1h:1m])")
        .addedBy(AsapRules.KEPT_RESULT)
        .anyMatch(has("Finalize", "RATE", "history 1h"));
  }

  @Test
  void keepsNoResultsThatAreAskedOnceOrThatTheDeploymentCannotKeep() {
    promql("sum(rate(x[5m]))").withRule(AsapRules.KEPT_RESULT).checkUnchanged();
    promql("sum(rate(x[5m]))")
        .on(GRAPH)
        .deployed(d -> d.with(Deployment.Capability.KEPT_RESULTS, false))
        .withRule(AsapRules.KEPT_RESULT)
        .checkUnchanged();
  }

  @Test
  void edgesFollowTheTimingTable() {
    List<Edge> edges = promql("sum(rate(x[1m]))").memo().edges().physical().toList();
    assertThat(edges).anyMatch(Edge::isAdmissible).anyMatch(edge -> !edge.isAdmissible());
    for (Edge edge : edges) {
      Traits producer = edge.producer().traits();
      boolean allowed =
          edge.consumer().traits().timing() == Timing.INGESTION_TIME
              ? producer.timing() == Timing.INGESTION_TIME
              : producer.timing() == Timing.QUERY_TIME
                  || producer.lifetime() == Lifetime.ACROSS_EVALUATIONS;
      assertThat(edge.physicalRejection().isEmpty()).as("%s", edge).isEqualTo(allowed);
    }
  }

  @Test
  void aKeptResultServesASlowerReaderOnlyInPhase() {
    Memo memo =
        promql("rate(x[1m])")
            .and("rate(x[1m])")
            .on(Schedule.every(60_000, 20_000))
            .and("rate(x[1m])")
            .on(Schedule.every(60_000, 5_000))
            .memo();
    Predicate<Candidate> faster =
        answer -> answer.traits().schedule().equals(Schedule.every(10_000));
    assertThat(memo.edges().admissibleAnswers(1))
        .filteredOn(faster)
        .isNotEmpty()
        .allMatch(answer -> answer.traits().lifetime().isMaterialized());
    assertThat(memo.edges().admissibleAnswers(2)).isNotEmpty().noneMatch(faster);
  }

  @Test
  void listsEveryReadersEdgeAndStoresEqualProducerListsOnce() {
    WorkloadFixture fixture = promql("rate(x[1m])").and("increase(x[1m])");
    Edges edges = fixture.memo().edges();
    List<Candidate> readouts = fixture.candidates(FinalizeExactAccumulator.class);
    List<Candidate> producers = edges.admissibleProducers(readouts.get(0), 0);
    assertThat(edges.admissibleProducers(readouts.get(1), 0)).isSameAs(producers);
    assertThat(edges.logical().filter(edge -> edge.producer().equals(producers.get(0))))
        .extracting(Edge::consumer)
        .containsExactlyElementsOf(readouts);
  }
}
