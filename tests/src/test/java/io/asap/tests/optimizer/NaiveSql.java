package io.asap.tests.optimizer;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.asap.sql.SqlFrontend;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.tools.Frameworks;

/** An aggregate of {@link StreamEvent.EventsTable} over a window with either end open or closed. */
record NaiveSql(
    List<String> keys,
    List<String> measures,
    String condition,
    long range,
    long offset,
    boolean holdsStart,
    boolean holdsEnd)
    implements NaiveQuery {
  static final List<String> MEASURES =
      List.of(
          "COUNT(*)",
          "COUNT(v)",
          "SUM(v)",
          "SUM(inst)",
          "AVG(v)",
          "MIN(v)",
          "MAX(v * 2)",
          "COUNT(*) FILTER (WHERE v > 20)");

  static NaiveSql draw(Random random, String measure, long range, long offset) {
    int ends = random.nextInt(7);
    return new NaiveSql(
        NaiveQuery.pick(
            random,
            List.of(
                List.of(),
                List.of("job"),
                List.of("code"),
                List.of("code", "job"),
                List.of("code", "job"))),
        random.nextInt(3) > 0
            ? List.of(measure)
            : List.of(NaiveQuery.pick(random, MEASURES), measure),
        NaiveQuery.pick(
            random, List.of("TRUE", "TRUE", "TRUE", "job = 'api'", "code <> '500'", "v > 20")),
        range,
        offset,
        ends == 1 || ends == 2,
        ends != 2 && ends != 3);
  }

  @Override
  public String text() {
    return "SELECT "
        + String.join(", ", Iterables.concat(keys, measures))
        + " FROM events WHERE "
        + condition
        + " AND ts "
        + (holdsStart ? ">=" : ">")
        + ago(offset + range)
        + " AND ts "
        + (holdsEnd ? "<=" : "<")
        + ago(offset)
        + (keys.isEmpty() ? "" : " GROUP BY " + String.join(", ", keys));
  }

  private static String ago(long millis) {
    return " CURRENT_TIMESTAMP - INTERVAL '" + millis / 1000 + "' SECOND(4)";
  }

  @Override
  public RelNode lower() {
    SchemaPlus schema = Frameworks.createRootSchema(false);
    schema.add("events", new StreamEvent.EventsTable());
    return new SqlFrontend(schema).lower(text()).rel();
  }

  @Override
  public int keyCount() {
    return keys.size();
  }

  @Override
  public Map<List<Object>, List<Expected>> evaluate(List<StreamEvent> events, long time) {
    long end = time - offset;
    long start = end - range;
    Map<List<Object>, List<StreamEvent>> groups =
        events.stream()
            .filter(event -> holdsStart ? event.time() >= start : event.time() > start)
            .filter(event -> holdsEnd ? event.time() <= end : event.time() < end)
            .filter(this::passes)
            .collect(
                Collectors.groupingBy(
                    event ->
                        keys.stream()
                            .<Object>map(key -> key.equals("job") ? event.job() : event.code())
                            .toList()));
    if (keys.isEmpty()) {
      groups.putIfAbsent(List.of(), List.of());
    }
    return Maps.transformValues(
        groups, rows -> measures.stream().map(measure -> apply(measure, rows)).toList());
  }

  private boolean passes(StreamEvent event) {
    return switch (condition) {
      case "job = 'api'" -> event.job().equals("api");
      case "code <> '500'" -> event.code() != null && !event.code().equals("500");
      case "v > 20" -> event.value() != null && Double.compare(event.value(), 20) > 0;
      default -> true;
    };
  }

  private static Expected apply(String measure, List<StreamEvent> rows) {
    List<Double> values = rows.stream().map(StreamEvent::value).filter(Objects::nonNull).toList();
    return switch (measure) {
      case "COUNT(*)" -> Expected.exactly(rows.size());
      case "COUNT(v)" -> Expected.exactly(values.size());
      case "SUM(inst)" ->
          rows.isEmpty()
              ? Expected.NULL
              : Expected.exactly((double) rows.stream().mapToLong(StreamEvent::instance).sum());
      case "SUM(v)" -> values.isEmpty() ? Expected.NULL : Expected.sum(values);
      case "AVG(v)" -> values.isEmpty() ? Expected.NULL : Expected.average(values);
      case "MIN(v)" ->
          values.isEmpty() ? Expected.NULL : Expected.extreme(values, Comparator.reverseOrder());
      case "MAX(v * 2)" ->
          values.isEmpty()
              ? Expected.NULL
              : Expected.extreme(
                  values.stream().map(value -> value * 2).toList(), Comparator.naturalOrder());
      default ->
          Expected.exactly(
              (double) values.stream().filter(value -> Double.compare(value, 20) > 0).count());
    };
  }
}
