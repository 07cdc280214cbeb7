package io.asap.tests.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WarmUpTest {
  private static final long TIME = 1_700_000_400_000L;
  private static final String QUERY = "sum(count_over_time(x{code=\"500\"}[5m]))";

  @TempDir Path folder;

  @Test
  void leavesNoTraceInTheRealWorkload() throws Exception {
    try (Served asap =
        Served.warmingUp(
            folder, "queries: [{name: q, every: 1m, promql: '%s'}]".formatted(QUERY))) {
      Samples sample = new Samples();
      sample.add(TIME, 1, "x", "code", "500");
      assertThat(
              asap.send(asap.writing(sample.writeRequest()).header("X-Asap-Scratch", "a guess"))
                  .status())
          .isEqualTo(404);
      Api.await("the warm-up", () -> asap.metric("asap_warm_up_answers") > 100);
      assertThat(asap.metric("asap_active_series")).isZero();
      assertThat(asap.metric("asap_answers_total{path=\"plan\"}")).isZero();

      asap.write(sample);
      assertThat(asap.query(QUERY, TIME).value()).isEqualTo(1);
    }
  }

  @Test
  void warmsAWorkloadThatFitsItsBudgetOnlyByEvidence() throws Exception {
    String workload =
        """
        statistics: {x: {series: 100, scrape_interval: 100ms}}
        evidence: {x: {min: 0, max: 60}}
        deployment: {memory: 120MiB}
        queries:
          - {name: q, every: 1m, promql: 'quantile_over_time(0.9, x[1d])', accuracy: {absolute: 3}}
        """;
    try (Served asap = Served.warmingUp(folder, workload)) {
      Api.await("the warm-up", () -> asap.metric("asap_warm_up_answers") > 0);
      assertThat(asap.metric("asap_active_series")).isZero();
    }
  }
}
