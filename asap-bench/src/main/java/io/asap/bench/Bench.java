package io.asap.bench;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.asap.bench.flink.FlinkSuite;
import io.asap.bench.kernels.KernelsSuite;
import io.asap.bench.planning.PlanningSuite;
import io.asap.bench.promql.PromqlSuite;
import io.asap.bench.sql.SqlSuite;
import io.asap.calibration.CostsSuite;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs suites of benchmarks, one after another. */
@Command(name = "bench", mixinStandardHelpOptions = true)
public final class Bench implements Callable<Integer> {
  /** The suites, in the order in which they run. */
  enum Name {
    PROMQL(PromqlSuite::new),
    PLANNING(PlanningSuite::new),
    SQL(SqlSuite::new),
    FLINK(FlinkSuite::new),
    COSTS(CostsSuite::new),
    KERNELS(KernelsSuite::new);

    @SuppressWarnings("ImmutableEnumChecker") // A supplier of a constructor has no state.
    final Supplier<Suite> suite;

    Name(Supplier<Suite> suite) {
      this.suite = suite;
    }
  }

  @Parameters(paramLabel = "SUITE", description = "${COMPLETION-CANDIDATES}; all by default.")
  private List<Name> names = new ArrayList<>();

  @Option(names = "--only", split = ",", paramLabel = "CASE", description = "Only these cases.")
  private Set<String> only = new HashSet<>();

  @Option(names = "--quick", description = "Little data: tries the suites out.")
  private boolean quick;

  @Option(names = "--corpus", paramLabel = "DIR", description = "Public rules and dashboards.")
  private Optional<Path> corpus = Optional.empty();

  @Option(names = "--peers", paramLabel = "DIR", description = "Where the peers' programs are.")
  private Optional<Path> peers = Optional.empty();

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    Path root = Path.of(System.getProperty("asap.root", "."));
    for (Name name : names.isEmpty() ? List.of(Name.values()) : names) {
      Path scratch = Files.createTempDirectory("asap-bench");
      try {
        name.suite.get().run(new Suite.Options(root, scratch, corpus, peers, only, quick));
      } finally {
        MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
      }
    }
    return 0;
  }
}
