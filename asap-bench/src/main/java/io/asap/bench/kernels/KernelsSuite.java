package io.asap.bench.kernels;

import io.asap.bench.Suite;
import io.asap.bench.Table;
import io.asap.family.Family;
import io.asap.family.catalog.Families;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.rocksdb.Options;

/**
 * Runs each kernel in a JVM of its own. The cases are the families' names, {@code datasketches} and
 * {@code server}.
 */
public final class KernelsSuite implements Suite {
  private static final int ITERATIONS = 3;
  private static final TimeValue ITERATION_TIME = TimeValue.milliseconds(100);

  /** A family's loops are small. The server's set-up plans, which keeps the compiler busy. */
  private static final int FAMILY_WARM_UPS = 5;

  private static final int SERVER_WARM_UPS = 25;

  private record Step(String name, Class<?> owner, String method) {}

  private static final List<Step> SERVER =
      List.of(
          new Step("Decode a sample, one to a series", WriteKernels.class, "decodeSingles"),
          new Step("Decode a sample, 40 to a series", WriteKernels.class, "decodeRuns"),
          new Step("Write a series of a vector", ReplyKernels.class, "writeVector"),
          new Step("Write a point of a matrix", ReplyKernels.class, "writeMatrix"));

  @Override
  public void run(Options options) throws RunnerException {
    List<Family> families =
        Families.all().stream().filter(family -> options.includes(family.name())).toList();
    if (!families.isEmpty()) {
      Table table =
          new Table(
              "Kernels: states of 4,096 rows, sketches at their middle size",
              "Family",
              "Update",
              "Merge",
              "Update and read");
      for (Family family : families) {
        table.row(
            family.name(),
            time(options, family, "update"),
            family.merging() == Family.Merging.NEVER ? "-" : time(options, family, "merge"),
            time(options, family, "read"));
      }
    }
    if (options.includes("datasketches")) {
      new LibraryKernels(options.quick() ? 1 : 400).run();
    }
    if (options.includes("server")) {
      Table table = new Table("Kernels: the server", "Step", "Time");
      for (Step step : SERVER) {
        table.row(step.name, time(benchmark(options, step.owner, step.method, SERVER_WARM_UPS)));
      }
    }
  }

  private static String time(Options options, Family family, String method) throws RunnerException {
    return time(
        benchmark(options, FamilyKernels.class, method, FAMILY_WARM_UPS)
            .param("family", family.name()));
  }

  private static String time(ChainedOptionsBuilder benchmark) throws RunnerException {
    return Table.figure(
            new Runner(benchmark.build())
                .runSingle()
                .getPrimaryResult()
                .getStatistics()
                .getPercentile(50))
        + " ns";
  }

  private static ChainedOptionsBuilder benchmark(
      Options options, Class<?> owner, String method, int warmUps) {
    return new OptionsBuilder()
        .include(Pattern.quote(owner.getName() + "." + method) + "$")
        .mode(Mode.AverageTime)
        .timeUnit(TimeUnit.NANOSECONDS)
        .forks(options.quick() ? 0 : 1)
        .warmupIterations(options.quick() ? 0 : warmUps)
        .warmupTime(ITERATION_TIME)
        .measurementIterations(options.quick() ? 1 : ITERATIONS)
        .measurementTime(ITERATION_TIME)
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT);
  }
}
