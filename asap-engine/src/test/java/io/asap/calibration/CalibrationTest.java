package io.asap.calibration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.asap.cost.Constant;
import io.asap.cost.CostConstants;
import io.asap.family.Family;
import io.asap.family.StateStep;
import io.asap.family.catalog.Families;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CalibrationTest {
  @Test
  void theFitFindsTheConstantsBehindWhatTheProbesTake() {
    List<Probe> probes = Probe.all();
    CostConstants machine = CostConstants.DEFAULT;
    int count = 0;
    for (Constant constant : EnumSet.complementOf(EnumSet.of(Constant.DISK_SHARE))) {
      machine = machine.with(constant, 40 + 7 * (count++ % 5));
    }
    machine = machine.with(Constant.STATE_STEP_FACTOR, 1.3);
    assertFitted(machine, Calibration.in("_nanos", "_factor"), probes, Usage::cores);
    assertFitted(machine, Calibration.in("_bytes"), probes, Usage::bytes);
  }

  private static void assertFitted(
      CostConstants machine,
      List<Constant> unknowns,
      List<Probe> probes,
      ToDoubleFunction<Usage> part) {
    List<Fit.Observation> observations =
        probes.stream()
            .map(
                probe ->
                    new Fit.Observation(
                        part.applyAsDouble(probe.predict(machine)),
                        constants -> part.applyAsDouble(probe.predict(constants))))
            .toList();
    CostConstants fitted = Fit.of(CostConstants.DEFAULT, unknowns, observations);
    for (Constant constant : unknowns) {
      assertThat(fitted.get(constant))
          .as(constant.key())
          .isCloseTo(machine.get(constant), withinPercentage(1));
    }
  }

  @Test
  void aRunWritesAFileOfTheConstantsThatTheDefaultsHave(@TempDir Path folder) throws IOException {
    String text = Calibration.run(1, share -> {}).text();
    assertThat(CostFile.read(Files.writeString(folder.resolve("costs.yaml"), text)).text())
        .isEqualTo(text);
    assertThat(text.replaceAll(":.*", ""))
        .isEqualTo(CostConstants.DEFAULT.text().replaceAll(":.*", ""));
  }

  @Test
  void theDefaultsPriceEveryStepAndEveryFamily() {
    assertThat(Constant.values()).allMatch(constant -> CostConstants.DEFAULT.get(constant) > 0);
    for (Family family : Families.all()) {
      assertThat(CostConstants.DEFAULT.text()).contains("\n" + StateStep.ADD.key(family) + ": ");
    }
  }
}
