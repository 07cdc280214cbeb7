package io.asap.jdbc;

import io.asap.database.ModelDatabases;
import io.asap.input.Names;
import io.asap.sql.WorkloadTypeSystem;
import io.asap.workload.InputException;
import java.sql.Connection;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.calcite.avatica.ConnectStringParser;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.jdbc.Driver;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** The JDBC driver for {@code jdbc:asap:workload=FILE} and {@code jdbc:asap:model=FILE}. */
@API(status = API.Status.STABLE)
public final class AsapDriver extends Driver {
  private static final String PREFIX = "jdbc:asap:";

  /** Clients make instances of the driver at will, and all their connections share workloads. */
  private static final OpenWorkloads WORKLOADS = new OpenWorkloads();

  static {
    new AsapDriver().register();
  }

  public AsapDriver() {}

  /** Calcite asks the driver for each statement's preparer, so a connection has its own driver. */
  private AsapDriver(Session session) {
    super(() -> new AsapPrepare(session));
  }

  @Override
  protected String getConnectStringPrefix() {
    return PREFIX;
  }

  @Override
  public @Nullable Connection connect(String url, @Nullable Properties info) throws SQLException {
    if (!acceptsURL(url)) {
      return null;
    }
    Properties given = ConnectStringParser.parse(url.substring(PREFIX.length()), info);
    try {
      return connect(url, new Session(given, WORKLOADS));
    } catch (InputException e) {
      throw new SQLException(e.getMessage(), "08001", e);
    }
  }

  private static Connection connect(String url, Session session) throws SQLException {
    try {
      CalciteConnection connection = new AsapDriver(session).open(url, session.properties());
      // Calcite says otherwise, though it commits each statement.
      connection.setAutoCommit(true);
      session.addTablesTo(connection);
      return Facade.of(connection, session);
    } catch (SQLException | RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private CalciteConnection open(String url, Properties properties) throws SQLException {
    ModelDatabases databases = new ModelDatabases(properties);
    String typeSystem = CalciteConnectionProperty.TYPE_SYSTEM.camelName();
    if (databases.hasPostgres()
        && Names.find(typeSystem, properties.stringPropertyNames()).isEmpty()) {
      properties.setProperty(typeSystem, WorkloadTypeSystem.class.getName());
    }
    try {
      CalciteConnection connection = (CalciteConnection) super.connect(url, properties);
      databases.widenDecimals(connection.getRootSchema());
      return connection;
    } catch (SQLException | RuntimeException e) {
      databases.explain(e);
      throw e;
    }
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) throws SQLException {
    Stream<DriverPropertyInfo> own =
        Session.PROPERTIES.stream()
            .filter(name -> !info.containsKey(name))
            .map(name -> new DriverPropertyInfo(name, null));
    return Stream.concat(own, Arrays.stream(super.getPropertyInfo(url, info)))
        .toArray(DriverPropertyInfo[]::new);
  }
}
