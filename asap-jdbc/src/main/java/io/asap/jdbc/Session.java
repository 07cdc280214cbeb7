package io.asap.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.asap.accuracy.Target;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.engine.PromqlTable;
import io.asap.input.Names;
import io.asap.input.Times;
import io.asap.sql.Dialect;
import io.asap.sql.Spelling;
import io.asap.sql.Targets;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.config.CalciteConnectionConfigImpl;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.apache.calcite.schema.lookup.LikePattern;
import org.jspecify.annotations.Nullable;

/** What one connection knows beyond Calcite's: its workload, its default target and its clock. */
final class Session implements AutoCloseable {
  private static final String WORKLOAD = "workload";
  private static final String ACCURACY = "accuracy";
  private static final String NOW = "now";
  private static final String DIALECT = "dialect";
  private static final String DATA_DIR = "data_dir";
  static final List<String> PROPERTIES = List.of(WORKLOAD, ACCURACY, NOW, DIALECT, DATA_DIR);

  private final Properties given;
  private final Optional<Target> target;
  private final Optional<Long> now;
  private final Dialect dialect;
  private final OpenWorkloads.@Nullable Lease lease;
  private final SharedWorkload workload;

  private final Set<Execution> unfinished = ConcurrentHashMap.newKeySet();
  private final WriteMode writes = new WriteMode();

  /** Whether the connection's schemas are the workload's and nothing else. */
  private volatile boolean isPlain;

  /** A plan runs within the call that executes its statement, so its thread says whose it is. */
  private final Map<Thread, Execution> executions = new ConcurrentHashMap<>();

  Session(Properties given, OpenWorkloads workloads) {
    this.given = given;
    given.stringPropertyNames().forEach(Session::checkSpelling);
    target = property(given, ACCURACY, Targets::parse);
    now = property(given, NOW, Times::parse);
    Optional<Path> file = property(given, WORKLOAD, Path::of);
    Optional<Dialect> named = property(given, DIALECT, Dialect::named);
    Path folder = property(given, DATA_DIR, Path::of).orElse(null);
    if (folder != null && file.isEmpty()) {
      throw new InputException("data_dir keeps the states of a workload; give workload=FILE too");
    }
    lease = file.map(path -> workloads.open(path, folder)).orElse(null);
    workload =
        lease == null
            ? new SharedWorkload(Engine.load(List.of(), Defaults.NONE), null)
            : lease.workload();
    Dialect chosen = named.orElse(workload.engine().defaultDialect());
    dialect = file.isPresent() || chosen == Dialect.POSTGRESQL ? chosen : Dialect.CALCITE;
    isPlain =
        lease != null
            && Stream.of("model", "schemaType", "schemaFactory")
                .noneMatch(name -> Names.find(name, given.stringPropertyNames()).isPresent());
  }

  /** Clients pass properties of their own, so only a name that is nearly one of ours is refused. */
  private static void checkSpelling(String name) {
    for (String known : PROPERTIES) {
      if (!name.equalsIgnoreCase(known) && Spelling.resembles(name, known)) {
        throw new InputException(
            "unknown property '%s'; did you mean '%s'?".formatted(name, known));
      }
    }
  }

  /** Reads a property whose name, like those of Calcite's, matches in any case. */
  private static <T> Optional<T> property(
      Properties given, String name, Function<String, T> parse) {
    try {
      return Names.find(name, given.stringPropertyNames()).map(given::getProperty).map(parse);
    } catch (InputException e) {
      throw e.at(name);
    }
  }

  /** Returns the properties for Calcite: those that were given, over those of the dialect. */
  Properties properties() {
    Properties properties = dialect.properties();
    if (Names.find("lex", given.stringPropertyNames()).isPresent()) {
      properties.remove(CalciteConnectionProperty.CASE_SENSITIVE.camelName());
      properties.remove(CalciteConnectionProperty.UNQUOTED_CASING.camelName());
    }
    for (String name : given.stringPropertyNames()) {
      String known = Names.find(name, properties.stringPropertyNames()).orElse(name);
      properties.setProperty(known, given.getProperty(name));
    }
    String zone = new CalciteConnectionConfigImpl(properties).timeZone();
    if (dialect == Dialect.POSTGRESQL
        && !TimeZone.getTimeZone(zone).hasSameRules(TimeZone.getTimeZone(ZoneOffset.UTC))) {
      throw new InputException(
          "the postgresql dialect runs in UTC; leave timeZone out, and write AT TIME ZONE '%s'"
              .formatted(zone));
    }
    return properties;
  }

  /** Adds the workload's tables as a schema, which is the default unless another is. */
  void addTablesTo(CalciteConnection connection) throws SQLException {
    if (lease == null) {
      return;
    }
    Engine engine = workload.engine();
    for (String name : engine.data().databases().names()) {
      connection
          .getRootSchema()
          .add(
              name,
              CalciteSchema.from(requireNonNull(engine.schema().subSchemas().get(name))).schema);
    }
    SchemaPlus schema = connection.getRootSchema().add(WORKLOAD, new AbstractSchema());
    PromqlTable.addTo(connection.getRootSchema());
    for (String name : engine.schema().tables().getNames(LikePattern.any())) {
      schema.add(name, requireNonNull(engine.schema().tables().get(name)));
    }
    if (connection.getSchema() == null) {
      connection.setSchema(WORKLOAD);
    }
  }

  /** Notes that the caller can reach the schemas, and so may give names other meanings. */
  void exposeSchemas() {
    isPlain = false;
  }

  /**
   * Returns what is equal for connections on which a statement means the same, if any other is like
   * this.
   */
  Optional<Map<Object, Object>> settings() {
    return isPlain
        ? Optional.of(
            Map.copyOf(
                Maps.filterKeys(Maps.fromProperties(given), name -> !name.equalsIgnoreCase(NOW))))
        : Optional.empty();
  }

  SharedWorkload workload() {
    return workload;
  }

  WriteMode writes() {
    return writes;
  }

  Dialect dialect() {
    return dialect;
  }

  Optional<Long> now() {
    return now;
  }

  Optional<Target> target() {
    return target;
  }

  /** Starts an execution, which ends with the connection at the latest. */
  Execution start(int timeoutSeconds, boolean isBatch) {
    unfinished.removeIf(Execution::isClosed);
    Execution execution = new Execution(timeoutSeconds, isBatch);
    unfinished.add(execution);
    return execution;
  }

  /** Makes an execution this thread's, at the time that was given, until the result is closed. */
  Hook.Closeable begin(Execution execution) {
    executions.put(Thread.currentThread(), execution);
    Hook.Closeable clock =
        now.map(time -> Hook.CURRENT_TIME.addThread(Hook.propertyJ(time)))
            .orElse(Hook.Closeable.EMPTY);
    return () -> {
      clock.close();
      executions.remove(Thread.currentThread());
    };
  }

  /** Makes an execution this thread's while a statement is prepared. */
  Hook.Closeable prepare(Execution execution) {
    executions.put(Thread.currentThread(), execution);
    return () -> executions.remove(Thread.currentThread());
  }

  /** Returns this thread's execution. A statement that was unwrapped to Calcite's has none. */
  Execution execution() {
    return Objects.requireNonNullElseGet(
        executions.get(Thread.currentThread()), () -> new Execution(0, false));
  }

  @Override
  public void close() throws SQLException {
    for (Execution execution : unfinished) {
      execution.cancel();
      execution.close();
    }
    if (lease != null) {
      lease.close();
    }
  }
}
