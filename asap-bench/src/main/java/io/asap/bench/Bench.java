package io.asap.bench;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.asap.bench.cluster.ClusterSuite;
import io.asap.bench.cluster.ExportSuite;
import io.asap.bench.cluster.FollowingSuite;
import io.asap.bench.costs.CostsSuite;
import io.asap.bench.flink.FlinkSuite;
import io.asap.bench.kernels.KernelsSuite;
import io.asap.bench.month.MonthSuite;
import io.asap.bench.planning.PlanningSuite;
import io.asap.bench.promql.PromqlSuite;
import io.asap.bench.sql.RollUpSuite;
import io.asap.bench.sql.SqlSuite;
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
    CLUSTER(ClusterSuite::new),
    FOLLOWING(FollowingSuite::new),
    EXPORT(ExportSuite::new),
    MONTH(MonthSuite::new),
    PROMQL(PromqlSuite::new),
    PLANNING(PlanningSuite::new),
    SQL(SqlSuite::new),
    ROLLUPS(RollUpSuite::new),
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

  @Option(
      names = "--postgres",
      paramLabel = "URL",
      description = "For rollups: a PostgreSQL in which it may create a database.")
  private Optional<String> postgres = Optional.empty();

  @Option(
      names = "--scale",
      description =
          "1, the default, is 100,000 series for cluster, 10,000 for month, and 20 million rows for graphs and rollups.")
  private Optional<Double> scale = Optional.empty();

  @Option(names = "--hours", description = "For cluster and following: the history; 2 by default.")
  private Optional<Double> hours = Optional.empty();

  @Option(
      names = "--ticks",
      description = "For cluster and following: those after the first; 10 by default.")
  private Optional<Integer> ticks = Optional.empty();

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    Path root = Path.of(System.getProperty("asap.root", "."));
    Suite.Size size =
        new Suite.Size(
            scale.orElse(quick ? 0.05 : 1),
            hours.orElse(quick ? 0.25 : 2),
            ticks.orElse(quick ? 2 : 10));
    if (!(size.scale() > 0 && size.hours() >= 0.1 && size.ticks() > 0)) {
      System.err.println("bench: --scale and --ticks must be above 0, and --hours at least 0.1");
      return 2;
    }
    for (Name name : names.isEmpty() ? List.of(Name.values()) : names) {
      Path scratch = Files.createTempDirectory("asap-bench");
      try {
        name.suite
            .get()
            .run(new Suite.Options(root, scratch, corpus, peers, postgres, only, quick, size));
      } finally {
        MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
      }
    }
    return 0;
  }
}
