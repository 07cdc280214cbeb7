package io.asap.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.runtime.Event;
import io.asap.runtime.PlanRuntime;
import io.asap.workload.InputException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The lines that the job jar reads. */
class JsonLinesTest {
  private static final JsonLines LINES =
      new JsonLines(
          FlinkPlan.of(AsapCommand.plan(AsapCommand.ROOT.resolve("examples/shop/shop.yaml"))));

  @ParameterizedTest
  @ValueSource(strings = {"1.5", "-0.0", "\"NaN\"", "\"+Inf\"", "\"-Inf\"", "\"stale\""})
  void aLateSampleCanBeReadAgain(String value) throws IOException {
    Event.Sample sample =
        (Event.Sample)
            LINES.event(
                "{\"labels\":{\"__name__\":\"x\"},\"time\":\"1970-01-01T01:00:01+01:00\",\"value\":"
                    + value
                    + "}");
    double expected =
        Map.of(
                "1.5",
                1.5,
                "-0.0",
                -0.0,
                "\"NaN\"",
                Double.NaN,
                "\"+Inf\"",
                Double.POSITIVE_INFINITY,
                "\"-Inf\"",
                Double.NEGATIVE_INFINITY,
                "\"stale\"",
                PlanRuntime.STALE)
            .get(value);
    for (Event.Sample read : List.of(sample, (Event.Sample) LINES.event(LINES.eventLine(sample)))) {
      assertThat(read.time()).isEqualTo(1000);
      assertThat(Double.doubleToRawLongBits(read.value()))
          .isEqualTo(Double.doubleToRawLongBits(expected));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"labels":{"job":"a"},"time":1,"value":1} | no label __name__
          {"labels":{"__name__":"x"},"time":1.5,"value":1} | is no event
          {"labels":{"__name__":"x"},"time":"noon","value":1} | noon
          {"labels":{"__name__":"x"},"time":1} | value
          {"labels":{"__name__":"x"},"time":1,"value":"1d"} | 1d is no number
          {"table":"order","row":{"ts":1}} | the plan reads no table order
          {"table":"orders","row":{"ts":1,"amuont":2}} | orders has no column amuont
          {"table":"orders","row":{"ts":1,"amount":"much"}} | is no event
          [1, | is no event
          """)
  void aBadLineIsRefused(String line, String message) {
    assertThatThrownBy(() -> LINES.event(line))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }
}
