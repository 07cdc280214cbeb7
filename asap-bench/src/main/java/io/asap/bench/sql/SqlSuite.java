package io.asap.bench.sql;

import io.asap.bench.Suite;
import java.io.IOException;
import java.sql.SQLException;

/** The cases {@code refresh}, beside DuckDB, and {@code one-off}, beside stock Calcite. */
public final class SqlSuite implements Suite {
  @Override
  public void run(Options options) throws IOException, SQLException {
    if (options.includes("refresh")) {
      new Refresh(options).run();
    }
    if (options.includes("one-off")) {
      new OneOff(options).run();
    }
  }
}
