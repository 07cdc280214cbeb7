package io.asap.bench.sql;

import io.asap.bench.Suite;
import io.asap.workload.Deployment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;

/**
 * The cases {@code refresh}, {@code graphs} and {@code graphs-latency}, beside DuckDB, and {@code
 * one-off}, beside stock Calcite.
 */
public final class SqlSuite implements Suite {
  @Override
  public void run(Options options) throws IOException, SQLException {
    if (options.includes("refresh")) {
      new Refresh(options).run();
    }
    for (Deployment.Objective objective : Deployment.Objective.values()) {
      if (!options.includes(objective == Deployment.Objective.COST ? "graphs" : "graphs-latency")) {
        continue;
      }
      Optional<Path> statements =
          options
              .corpus()
              .map(corpus -> corpus.toAbsolutePath().resolveSibling("sql-dashboard/statements.sql"))
              .filter(Files::exists);
      if (statements.isPresent()) {
        new Graphs(options, objective).run(statements.get());
      } else {
        System.err.println(
            "sql: graphs is left out; it needs sql-dashboard beside the --corpus folder");
      }
    }
    if (options.includes("one-off")) {
      new OneOff(options).run();
    }
  }
}
