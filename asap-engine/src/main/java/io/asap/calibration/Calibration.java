package io.asap.calibration;

import io.asap.cost.Constant;
import io.asap.cost.CostConstants;
import io.asap.family.catalog.Families;
import io.asap.workload.InputException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;
import java.util.stream.Stream;

/** Measures every constant but the price of memory. */
public final class Calibration {
  private static final int ROUNDS = 12;

  private static final Duration PROBE_TIME = Duration.ofMillis(40);
  private static final Duration FAMILY_TIME = Duration.ofMillis(15);

  /** A probe that holds less than this is lost in the heap's noise. */
  private static final long LEAST_BYTES = 100_000;

  private Calibration() {}

  /**
   * Takes about a minute of one core. It weighs the heap, so nothing else should run beside it.
   *
   * @param progress is told from time to time what share of the work is done
   */
  public static CostConstants run(DoubleConsumer progress) {
    return run(ROUNDS, progress);
  }

  static CostConstants run(int rounds, DoubleConsumer progress) {
    List<FamilyTimer> families =
        Families.all().stream().filter(Kernel::exists).map(FamilyTimer::new).toList();
    List<Probe> probes = Probe.all();
    Trials trials = new Trials();
    probes.forEach(probe -> trials.add(probe.plan(), probe.data(), probe.reachMillis()));
    for (int round = 0; round < rounds; round++) {
      progress.accept((double) round / rounds);
      families.forEach(Calibration::measure);
      trials.measure(PROBE_TIME);
    }
    List<Usage> measured = trials.finish();

    List<Fit.Observation> times = new ArrayList<>();
    List<Fit.Observation> sizes = new ArrayList<>();
    for (int i = 0; i < probes.size(); i++) {
      Probe probe = probes.get(i);
      Usage usage = measured.get(i);
      times.add(new Fit.Observation(usage.cores(), constants -> probe.predict(constants).cores()));
      if (probe.predict(CostConstants.DEFAULT).bytes() >= LEAST_BYTES) {
        if (usage.bytes() <= 0) {
          throw new InputException(
              "the heap cannot be weighed with this collector; set JAVA_OPTS=-XX:+UseG1GC");
        }
        sizes.add(
            new Fit.Observation(usage.bytes(), constants -> probe.predict(constants).bytes()));
      }
    }
    CostConstants constants = CostConstants.DEFAULT;
    for (FamilyTimer family : families) {
      constants = constants.with(family.constants());
    }
    constants = Fit.of(Fit.of(constants, in("_nanos", "_factor"), times), in("_bytes"), sizes);
    return constants;
  }

  private static void measure(FamilyTimer family) {
    long end = ProcessMeters.cpuNanos() + FAMILY_TIME.toNanos();
    do {
      family.measure();
    } while (ProcessMeters.cpuNanos() < end);
  }

  static List<Constant> in(String... units) {
    return Stream.of(Constant.values())
        // No probe has a data folder.
        .filter(constant -> constant != Constant.SEALED_SAMPLE_NANOS)
        .filter(constant -> Stream.of(units).anyMatch(constant.key()::endsWith))
        .toList();
  }
}
