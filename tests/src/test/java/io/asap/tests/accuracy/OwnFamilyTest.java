package io.asap.tests.accuracy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Guarantee;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.SketchFamily;
import io.asap.family.StateStep;
import io.asap.family.States;
import io.asap.family.SummaryState;
import io.asap.format.PlanFormat;
import io.asap.function.Statistic;
import io.asap.plan.Plan;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A family that uses only the supported API, and that no file of ASAP names. */
class OwnFamilyTest {
  @TempDir Path folder;

  private Plan plan(String name) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("workload.yaml"),
            """
            statistics: {x: {scrape_interval: 1s, series: 100}}
            queries:
              - {name: q, promql: 'quantile_over_time(1, x[1h])', every: 1m, accuracy: {absolute: 6}}
            """);
    Engine engine = Engine.load(List.of(file), Defaults.NONE);
    return engine
        .planner()
        .withFamily(new RoundedMaximum(name))
        .explore(engine.workload())
        .select();
  }

  @Test
  void isPlannedAndRun() throws IOException {
    for (int instance = 0; instance < 2; instance++) {
      Plan plan = plan("rounded-maximum");
      PlanRuntime runtime = new PlanRuntime(plan);
      for (int second = 1; second <= 3_600; second++) {
        runtime.addSample(Labels.of("__name__", "x"), 1000L * second, second % 1_004);
      }

      assertThat(plan.queries().get(0).guarantee().error()).isEqualTo(5);
      assertThat(runtime.evaluate("q", 3_600_000).rows().get(0)[1]).isEqualTo(1_000.0);
    }
  }

  @Test
  void aPlanFileSaysHowToFindIt() throws IOException {
    String file = PlanFormat.write(plan("rounded-maximum"), List.of()).toString();

    assertThatThrownBy(() -> PlanFormat.read(file))
        .hasMessageContaining("rounded-maximum")
        .hasMessageContaining("META-INF/services/io.asap.family.SketchFamily");
  }

  @Test
  void cannotTakeAnotherFamilysName() {
    assertThatThrownBy(() -> plan("kll")).hasMessage("two families are named 'kll'");
  }

  /** The largest value, rounded to a step. */
  private record RoundedMaximum(String name) implements SketchFamily {
    @Override
    public Merging merging() {
      return Merging.OVERLAPPING;
    }

    @Override
    public List<Parameters> sizes() {
      return List.of(Parameters.of("step", 20), Parameters.of("step", 10));
    }

    @Override
    public ErrorMetric metric() {
      return ErrorMetric.ABSOLUTE;
    }

    @Override
    public boolean answers(Statistic statistic, RelDataType argumentType) {
      return statistic instanceof Statistic.Quantile quantile && quantile.fraction() == 1;
    }

    @Override
    public Guarantee bound(Parameters size, Statistic statistic) {
      return new Guarantee(metric(), size.get("step").doubleValue() / 2, 0);
    }

    @Override
    public States create(Parameters size) {
      return States.of(() -> new Steps(size.get("step").doubleValue()));
    }

    @Override
    public double bytes(Parameters size, double rows) {
      return 32;
    }

    @Override
    public double nanos(StateStep step) {
      return step == StateStep.ADD || step == StateStep.MERGE ? 5 : 0;
    }
  }

  private static final class Steps implements SummaryState.OfDouble<Steps> {
    private final double step;
    private long most = Long.MIN_VALUE;

    Steps(double step) {
      this.step = step;
    }

    @Override
    public void add(double value) {
      most = Math.max(most, Math.round(value / step));
    }

    @Override
    public void merge(Steps source) {
      most = Math.max(most, source.most);
    }

    @Override
    public @Nullable Object read(Statistic statistic, ReadContext context) {
      return most == Long.MIN_VALUE ? null : most * step;
    }

    @Override
    public void write(Encoder out) {
      out.writeLong(most);
    }

    @Override
    public void restore(Decoder in) {
      most = in.readLong();
    }

    @Override
    public long bytes() {
      return 32;
    }
  }
}
