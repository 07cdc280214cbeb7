package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.plan.Plan;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What the raw samples that a deployment retains are predicted to take, with a disk and without.
 */
class StoragePricesTest {
  private static final long MONTH = Duration.ofDays(30).toMillis();
  private static final double SAMPLES = SourceStatistics.DEFAULT_SERIES * MONTH / 15_000.0;

  private static Plan plan(String promql, Deployment deployment) {
    Query query = Plans.promql("q", promql, Schedule.every(60_000), Target.EXACT);
    return Plans.explore(new Workload(List.of(query), deployment, Evidence.NONE), Statistics.NONE)
        .select();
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
}
