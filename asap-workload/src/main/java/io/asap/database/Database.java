package io.asap.database;

import io.asap.workload.InputException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.apache.calcite.schema.SchemaPlus;
import org.jspecify.annotations.Nullable;

/**
 * A JDBC database that a workload declares.
 *
 * @param name what queries call its schema
 * @param schema the schema in the database, or null for the connection's default
 * @param place where it is declared
 */
public record Database(
    String name,
    String url,
    @Nullable String user,
    @Nullable String password,
    @Nullable String schema,
    String place) {

  /** Adds the schema, and returns the pool of connections behind it. */
  Pool open(SchemaPlus root) {
    Pool pool = new Pool();
    try {
      configure(pool, DatabaseUrl.parse(url));
      try (Connection connection = pool.getConnection()) {
        root.add(
            name,
            new DatabaseSchema(
                pool,
                DatabaseSchema.convention(root, name, pool),
                connection.getCatalog(),
                schema == null ? connection.getSchema() : schema));
      }
      return pool;
    } catch (InputException e) {
      throw e.at(place);
    } catch (SQLException | RuntimeException e) {
      throw cannotConnect(e);
    }
  }

  /** Returns one connection, which the caller closes. A DuckDB file is opened for reading only. */
  public Connection connect() {
    DatabaseUrl parsed = DatabaseUrl.parse(url);
    Properties properties = new Properties();
    Optional.ofNullable(user).ifPresent(name -> properties.setProperty("user", name));
    Optional.ofNullable(password).ifPresent(secret -> properties.setProperty("password", secret));
    properties.putAll(parsed.parameters());
    if (isDuckDb()) {
      properties.setProperty("duckdb.read_only", "true");
    }
    try {
      return DriverManager.getConnection(parsed.address(), properties);
    } catch (SQLException e) {
      throw cannotConnect(e);
    }
  }

  private boolean isDuckDb() {
    return url.startsWith("jdbc:duckdb:");
  }

  /** It has no cause, since a stack trace would show the driver's message whole. */
  private InputException cannotConnect(Exception fault) {
    return new InputException(
        "%s: cannot connect to '%s': %s; check the url, the user and the password, and that the driver is on the class path"
            .formatted(place, name, DatabaseUrl.hide(url, String.valueOf(fault.getMessage()))));
  }

  private void configure(Pool pool, DatabaseUrl parsed) throws SQLException {
    pool.setUrl(parsed.address());
    pool.setUsername(parsed.parameters().getOrDefault("user", user));
    pool.setPassword(parsed.parameters().getOrDefault("password", password));
    parsed.parameters().forEach(pool::addConnectionProperty);
    // A join reads several tables at once, so with a limit statements could wait for each other.
    pool.setMaxTotal(-1);
    if (DatabaseUrl.isPostgresql(url) || isDuckDb()) {
      // Their drivers give a session the JVM's zone, in which a pushed-down clock would be read.
      pool.setConnectionInitSqls(List.of("SET TIME ZONE 'UTC'"));
    }
    // If the pool looks for the driver and finds none, it prints a stack trace.
    pool.setDriver(DriverManager.getDriver(parsed.address()));
  }

  /** Leaves out the password, and the URL, which may hold one. */
  @Override
  public String toString() {
    return name;
  }
}
