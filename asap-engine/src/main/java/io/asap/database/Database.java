package io.asap.database;

import io.asap.workload.InputException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.commons.dbcp2.BasicDataSource;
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
  BasicDataSource open(SchemaPlus root) {
    BasicDataSource pool = new BasicDataSource();
    pool.setUrl(url);
    pool.setUsername(user);
    pool.setPassword(password);
    // A join reads several tables at once, so with a limit statements could wait for each other.
    pool.setMaxTotal(-1);
    if (url.startsWith("jdbc:postgresql:")) {
      // Its driver gives a session the JVM's zone, in which a pushed-down clock would be read.
      pool.setConnectionInitSqls(List.of("SET TIME ZONE 'UTC'"));
    }
    try (Connection connection = connect(pool)) {
      root.add(
          name,
          new DatabaseSchema(
              pool,
              DatabaseSchema.convention(root, name, pool),
              connection.getCatalog(),
              schema == null ? connection.getSchema() : schema));
      return pool;
    } catch (SQLException e) {
      throw new InputException(
          "%s: cannot connect to '%s': %s; check the url, the user and the password, and that the driver is on the class path"
              .formatted(place, name, e.getMessage()),
          e);
    }
  }

  private Connection connect(BasicDataSource pool) throws SQLException {
    // If the pool looks for the driver and finds none, it prints a stack trace.
    pool.setDriver(DriverManager.getDriver(url));
    return pool.getConnection();
  }

  /** Leaves out the password, and the URL, which may hold one. */
  @Override
  public String toString() {
    return name;
  }
}
