package io.asap.export.sql;

/** A database that takes an export. Its costs are round figures in nanoseconds. */
public enum SqlEngine {
  POSTGRESQL("PostgreSQL", 100, 600_000),
  DUCKDB("DuckDB", 3, 2_000_000);

  /** The schema of everything that an export creates. */
  static final String SCHEMA = "asap_rollup";

  /** The names that sessions give to UTC. */
  static final String UTC = "^(Etc/)?(UTC|UCT|GMT|Universal|Zulu)$";

  private final String product;
  private final double nanosPerRow;
  private final double nanosPerRead;

  SqlEngine(String product, double nanosPerRow, double nanosPerRead) {
    this.product = product;
    this.nanosPerRow = nanosPerRow;
    this.nanosPerRead = nanosPerRead;
  }

  /** Returns its name, as its driver gives it. */
  public String product() {
    return product;
  }

  /** Returns the time to fetch a row. Other work on rows is a multiple of it. */
  double nanosPerRow() {
    return nanosPerRow;
  }

  /** Returns how much longer it takes to plan and start a query that reads a roll-up. */
  double nanosPerRead() {
    return nanosPerRead;
  }
}
