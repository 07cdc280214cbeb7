package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.Constant;
import io.asap.cost.CostConstants;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.Planning;
import io.asap.rel.TimeRange;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What the raw samples that a deployment retains are predicted to take, with a disk and without.
 */
class StoragePricesTest {
  private static final long MONTH = Duration.ofDays(30).toMillis();
  private static final double SAMPLES = SourceStatistics.DEFAULT_SERIES * MONTH / 15_000.0;

  private static Planning explore(String promql, Deployment deployment) {
    Query query = Plans.promql("q", promql, Schedule.every(60_000), Target.EXACT);
    return Plans.explore(new Workload(List.of(query), deployment, Evidence.NONE), Statistics.NONE);
  }

  private static Plan plan(String promql, Deployment deployment) {
    return explore(promql, deployment).select();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sum(rate(x[5m]))", "sum(increase(x[30d]))"})
  void retainedSamplesArePricedAndCostLittleOnADisk(String promql) {
    Deployment retaining = Deployment.DEFAULT.withRawRetention(MONTH, Long.MAX_VALUE);
    Plan inMemory = plan(promql, retaining);
    assertThat(inMemory.bytes()).isBetween(SAMPLES, 4 * SAMPLES);
    assertThat(inMemory.bytes()).isGreaterThanOrEqualTo(plan(promql, Deployment.DEFAULT).bytes());

    Plan onDisk = plan(promql, retaining.withDiskBytes(1e12));
    assertThat(onDisk.bytes()).isBetween(inMemory.bytes() / 100, inMemory.bytes() / 10);
    assertThat(onDisk.cost()).isLessThan(inMemory.cost());
  }

  /** Those that are older than three hours are on the disk. */
  @ParameterizedTest
  @CsvSource({"rate(x[2h]), 0", "rate(x[6h]), 3", "rate(x[1h] offset 1d), 1"})
  void sealedSamplesTakeLongerToRead(String promql, double sealedHours) {
    double extra =
        rangeCores(promql, Deployment.DEFAULT.withDiskBytes(1e12))
            - rangeCores(promql, Deployment.DEFAULT);

    double samplesPerSecond = SAMPLES / 30 / 24 * sealedHours / 60;
    double nanos = CostConstants.DEFAULT.get(Constant.SEALED_SAMPLE_NANOS);
    assertThat(extra).isCloseTo(samplesPerSecond * nanos / 1e9, within(1e-12));
  }

  private static double rangeCores(String promql, Deployment deployment) {
    return explore(promql, deployment).baseline().nodes().stream()
        .filter(node -> node.rel() instanceof TimeRange)
        .mapToDouble(PlanNode::cost)
        .sum();
  }

  @Test
  void retainedSamplesThatNoQueryReadsLeaveTheCacheAfterHalfAnHour() {
    Deployment retaining =
        Deployment.DEFAULT.withRawRetention(Duration.ofHours(2).toMillis(), Long.MAX_VALUE);
    Plan inMemory = plan("x", retaining);
    Plan onDisk = plan("x", retaining.withDiskBytes(1e12));

    double perHour = SAMPLES / 30 / 24 * CostConstants.DEFAULT.get(Constant.SAMPLE_BYTES);
    assertThat((inMemory.bytes() - onDisk.bytes()) / perHour).isBetween(1.4, 1.5);
  }
}
