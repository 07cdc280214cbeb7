package io.asap.bench.sql;

import io.asap.bench.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;

/**
 * The cases {@code refresh} and {@code graphs}, beside DuckDB, and {@code one-off}, beside stock
 * Calcite.
 */
public final class SqlSuite implements Suite {
  @Override
  public void run(Options options) throws IOException, SQLException {
    if (options.includes("refresh")) {
      new Refresh(options).run();
    }
    if (options.includes("graphs")) {
      Optional<Path> statements =
          options
              .corpus()
              .map(corpus -> corpus.toAbsolutePath().resolveSibling("sql-dashboard/statements.sql"))
              .filter(Files::exists);
      if (statements.isPresent()) {
        new Graphs(options).run(statements.get());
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
