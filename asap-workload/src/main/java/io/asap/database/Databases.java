package io.asap.database;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import io.asap.accuracy.Evidence;
import io.asap.format.ColumnsRead;
import io.asap.input.Names;
import io.asap.normalize.Rewrites;
import io.asap.normalize.TimeWindows;
import io.asap.sql.SqlInspection;
import io.asap.workload.InputException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.adapter.jdbc.JdbcTable;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.lookup.LikePattern;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * The databases of a workload, and the streams that its queries read from them.
 *
 * <p>No table is declared to have event time. A scan becomes a stream where a query's window bounds
 * one of its columns, so every other scan still sees the rows in which that column is NULL.
 */
public final class Databases implements AutoCloseable {
  private final Map<String, Pool> pools = new LinkedHashMap<>();
  private final Map<String, SchemaPlus> schemas = new HashMap<>();
  private final Map<Key, DatabaseStream> streams = new LinkedHashMap<>();

  /** The columns of each table that some recurring query reads. No others are fetched. */
  private final Map<List<String>, ImmutableBitSet> fetched = new HashMap<>();

  private final List<String> addresses = new ArrayList<>();

  private record Key(List<String> table, int timeColumn) {}

  /** Connects to a database, and adds its tables as a schema. */
  public void open(Database database, SchemaPlus root) {
    pools.put(database.name(), database.open(root));
    schemas.put(database.name(), requireNonNull(root.subSchemas().get(database.name())));
    addresses.add(Arrays.asList(database.url(), database.user(), database.schema()).toString());
  }

  /** Returns for each database a text that changes if it is another. It may hold a password. */
  public List<String> addresses() {
    return Collections.unmodifiableList(addresses);
  }

  /** Returns the JDBC URLs, which may hold passwords. */
  public List<String> urls() {
    return pools.values().stream().map(Pool::getUrl).toList();
  }

  /** Returns the names of the schemas. */
  public Set<String> names() {
    return Collections.unmodifiableSet(pools.keySet());
  }

  /** Returns the name of a schema's table as the database spells it, or any other name as it is. */
  public String spelling(String name) {
    return Names.find(name, streams.values().stream().map(DatabaseStream::name).toList())
        .or(() -> table(name))
        .orElse(name);
  }

  /** Finds {@code SCHEMA.TABLE}, whether or not a query reads it as a stream. */
  public Optional<String> table(String name) {
    int dot = name.indexOf('.');
    return Names.find(name.substring(0, Math.max(0, dot)), schemas.keySet())
        .flatMap(
            schema ->
                Names.find(
                        name.substring(dot + 1),
                        requireNonNull(schemas.get(schema)).tables().getNames(LikePattern.any()))
                    .map(table -> schema + "." + table));
  }

  public List<DatabaseStream> streams() {
    return List.copyOf(streams.values());
  }

  /** Returns the times from the first row of any stream to the last. */
  public Stream<Range<Long>> times() {
    return streams.values().stream().flatMap(stream -> stream.times().stream());
  }

  /** Does some work, during which this thread sees each PostgreSQL as it was at one moment. */
  public <T> T inSnapshot(Supplier<T> work) {
    return inSnapshot(pools.entrySet().iterator(), work);
  }

  private static <T> T inSnapshot(Iterator<Map.Entry<String, Pool>> rest, Supplier<T> work) {
    if (!rest.hasNext()) {
      return work.get();
    }
    Map.Entry<String, Pool> database = rest.next();
    try {
      return database.getValue().inSnapshot(() -> inSnapshot(rest, work));
    } catch (SQLException e) {
      throw new InputException(
          "cannot read '%s': %s; check the database".formatted(database.getKey(), e.getMessage()),
          e);
    }
  }

  /** Has a recurring query read its windows as streams, and whole tables without generated code. */
  public RelNode bindQuery(RelNode query) {
    ColumnsRead.of(List.of(query))
        .forEach((table, columns) -> fetched.merge(table, columns, ImmutableBitSet::union));
    RelNode bound =
        Rewrites.bottomUp(
            Rewrites.bottomUp(query, node -> windowed(node, this::declare)),
            node ->
                node instanceof TableScan scan && isOwn(scan)
                    ? tableOf(scan).scanIn(scan.getCluster())
                    : node);
    return bound.equals(query) ? query : CharComparisons.rewrite(bound);
  }

  /**
   * Has a statement read the streams that recurring queries have, if their rows are declared to
   * settle and they have all the columns that it reads. States could miss a change of any other
   * table, so the rest is left to the database.
   */
  public RelNode bindStatement(RelNode statement, Evidence evidence) {
    Map<List<String>, ImmutableBitSet> read = ColumnsRead.of(List.of(statement));
    Map<Key, DatabaseStream> settling =
        Maps.filterEntries(
            streams,
            stream ->
                stream.getValue().settlesAfter(evidence).isPresent()
                    && requireNonNull(fetched.get(stream.getKey().table))
                        .contains(read.getOrDefault(stream.getKey().table, ImmutableBitSet.of())));
    RelNode bound =
        Rewrites.bottomUp(statement, node -> windowed(node, (key, scan) -> settling.get(key)));
    return bound.equals(statement)
        ? statement
        : CharComparisons.rewrite(Rewrites.bottomUp(bound, this::unpadded));
  }

  /** Readies a statement to be pushed down. Calcite's casts would make a CHAR's blanks count. */
  public RelNode beforePushDown(RelNode statement) {
    return SqlInspection.nodes(statement)
            .anyMatch(node -> node instanceof TableScan scan && isOwn(scan))
        ? CharComparisons.rewriteLiterals(statement)
        : statement;
  }

  /** Strips a scan's CHAR columns of their padding, so that they can equal those of a stream. */
  private RelNode unpadded(RelNode node) {
    if (!(node instanceof TableScan scan && isOwn(scan))) {
      return node;
    }
    RexBuilder rex = scan.getCluster().getRexBuilder();
    List<RexNode> columns = new ArrayList<>(rex.identityProjects(scan.getRowType()));
    columns.replaceAll(
        column ->
            column.getType().getSqlTypeName() == SqlTypeName.CHAR
                ? CharComparisons.trimmed(rex, column)
                : column);
    return RexUtil.isIdentity(columns, scan.getRowType())
        ? scan
        : LogicalProject.create(scan, List.of(), columns, scan.getRowType(), Set.of());
  }

  public boolean hasStreams(String schema) {
    return streams.keySet().stream().anyMatch(key -> key.table.get(0).equals(schema));
  }

  public boolean hasStream(RelOptTable table) {
    return streams.keySet().stream().anyMatch(key -> key.table.equals(table.getQualifiedName()));
  }

  private DatabaseTable tableOf(TableScan scan) {
    List<String> path = scan.getTable().getQualifiedName();
    return new DatabaseTable(scan, () -> requireNonNull(fetched.get(path)));
  }

  private DatabaseStream declare(Key key, TableScan scan) {
    String name =
        String.join(".", key.table)
            + (hasStream(scan.getTable())
                ? "." + scan.getRowType().getFieldNames().get(key.timeColumn)
                : "");
    return streams.computeIfAbsent(
        key, absent -> new DatabaseStream(name, tableOf(scan), key.timeColumn));
  }

  private RelNode windowed(
      RelNode node, BiFunction<Key, TableScan, @Nullable DatabaseStream> streamOf) {
    if (!(node instanceof Filter filter
        && filter.getInput() instanceof TableScan scan
        && isOwn(scan))) {
      return node;
    }
    return TimeWindows.movingColumn(filter)
        .map(column -> streamOf.apply(new Key(scan.getTable().getQualifiedName(), column), scan))
        .map(stream -> node.copy(node.getTraitSet(), List.of(stream.scan(node.getCluster()))))
        .orElse(node);
  }

  private boolean isOwn(TableScan scan) {
    return scan.getTable().maybeUnwrap(JdbcTable.class).isPresent()
        && pools.containsKey(scan.getTable().getQualifiedName().get(0));
  }

  @Override
  public void close() throws SQLException {
    for (Pool pool : pools.values()) {
      pool.close();
    }
  }
}
