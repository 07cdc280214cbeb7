package io.asap.flink;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import io.asap.format.RowFormat;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.runtime.Answer;
import io.asap.runtime.Event;
import io.asap.runtime.Membership;
import io.asap.runtime.Outcome;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/** Events and answers as lines of JSON. Each task has a copy of its own. */
final class JsonLines implements Serializable {
  private static final long serialVersionUID = 1;
  private static final String STALE = "stale";
  private static final Pattern NUMBER =
      Pattern.compile("NaN|[-+]?(Inf(inity)?|[\\d.]+([eE][-+]?\\d+)?)");
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(JsonGenerator.Feature.WRITE_BIGDECIMAL_AS_PLAIN)
          .build();

  /** Keeps every digit of a row's numbers. A sample needs a double, which has a negative zero. */
  private static final ObjectReader DECIMALS =
      MAPPER
          .reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .without(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES);

  /** The columns of the plan's event tables and queries, by name. */
  private record Columns(Map<String, TableScan> tables, Map<String, RelDataType> queries) {}

  /** The time of an event, and its table or metric. */
  record Stamp(String source, long time) {}

  private final FlinkPlan plan;
  private transient @Nullable Columns columns;

  JsonLines(FlinkPlan plan) {
    this.plan = plan;
  }

  private Columns columns() {
    if (columns == null) {
      Plan read = plan.plan();
      columns = new Columns(FlinkPlan.tables(read), new HashMap<>());
      for (PlannedQuery planned : read.queries()) {
        columns.queries.put(planned.query().name(), planned.query().rel().getRowType());
      }
    }
    return columns;
  }

  static boolean isWhole(String line) {
    try {
      return MAPPER.readTree(line).isObject();
    } catch (JsonProcessingException e) {
      return false;
    }
  }

  Event event(String line) {
    return read(
        line,
        json ->
            json.has("table")
                ? row(json.get("table").asText(), DECIMALS.readTree(line).required("row"))
                : sample(json));
  }

  /** Reads only an event's time. */
  Stamp stamp(String line) {
    return read(
        line,
        json -> {
          if (!json.has("table")) {
            return new Stamp(
                json.path("labels").path(Labels.NAME).asText(), time(json.required("time")));
          }
          TableScan scan = scan(json.get("table").asText());
          return new Stamp(events(scan).name(), time(json.required("row"), scan));
        });
  }

  private static <T> T read(
      String line, FunctionWithException<JsonNode, T, JsonProcessingException> reader) {
    try {
      return reader.apply(MAPPER.readTree(line));
    } catch (JsonProcessingException
        | IllegalArgumentException
        | ArithmeticException
        | DateTimeException e) {
      throw new InputException(
          "the line %s is no event (%s); give labels, time and value, or table and row"
              .formatted(
                  Ascii.truncate(line, 200, "..."),
                  String.valueOf(e.getMessage()).lines().findFirst().orElse("")),
          e);
    }
  }

  private static Event sample(JsonNode json) {
    Map<String, String> labels = new HashMap<>();
    json.required("labels")
        .properties()
        .forEach(label -> labels.put(label.getKey(), text(label.getValue())));
    checkArgument(labels.containsKey(Labels.NAME), "it has no label %s", Labels.NAME);
    String value = text(json.required("value"));
    return new Event.Sample(
        Labels.copyOf(labels),
        time(json.required("time")),
        value.equals(STALE) ? PlanRuntime.STALE : number(value));
  }

  private TableScan scan(String table) {
    TableScan scan = columns().tables.get(table);
    checkArgument(scan != null, "the plan reads no table %s", table);
    return scan;
  }

  private static EventTable events(TableScan scan) {
    return EventTable.of(scan).orElseThrow();
  }

  private Event row(String table, JsonNode json) {
    TableScan scan = scan(table);
    @Nullable Object[] values = new Object[scan.getRowType().getFieldCount()];
    for (Map.Entry<String, JsonNode> cell : json.properties()) {
      RelDataTypeField column = scan.getRowType().getField(cell.getKey(), false, false);
      checkArgument(column != null, "%s has no column %s", table, cell.getKey());
      values[column.getIndex()] =
          cell.getValue().isNull() ? null : value(cell.getValue(), column.getType());
    }
    return new Event.Row(events(scan).name(), time(json, scan), Arrays.asList(values));
  }

  private static long time(JsonNode row, TableScan scan) {
    String column = scan.getRowType().getFieldNames().get(events(scan).timeColumn());
    for (Map.Entry<String, JsonNode> cell : row.properties()) {
      if (cell.getKey().equalsIgnoreCase(column)) {
        return time(cell.getValue());
      }
    }
    throw new IllegalArgumentException("it has no " + column);
  }

  private static Object value(JsonNode json, RelDataType type) {
    String text = text(json);
    return switch (type.getSqlTypeName()) {
      case BOOLEAN -> {
        checkArgument(json.isBoolean(), "%s is neither true nor false", json);
        yield json.asBoolean();
      }
      case TINYINT -> new BigDecimal(text).byteValueExact();
      case SMALLINT -> new BigDecimal(text).shortValueExact();
      case INTEGER -> new BigDecimal(text).intValueExact();
      case BIGINT -> new BigDecimal(text).longValueExact();
      case REAL -> (float) number(text);
      case FLOAT, DOUBLE -> number(text);
      case DECIMAL -> new BigDecimal(text);
      case CHAR, VARCHAR -> text;
      case DATE -> Math.toIntExact(LocalDate.parse(text).toEpochDay());
      case TIME -> (int) (LocalTime.parse(text).toNanoOfDay() / 1_000_000);
      case TIMESTAMP -> time(json);
      default -> throw new IllegalArgumentException("a " + type + " cannot be read from JSON");
    };
  }

  private static String text(JsonNode json) {
    checkArgument(json.isValueNode() && !json.isNull(), "%s is no plain value", json);
    return json.asText();
  }

  private static double number(String text) {
    // Java would also read its own literals, such as 1d.
    checkArgument(NUMBER.matcher(text).matches(), "%s is no number", text);
    return Double.parseDouble(text.endsWith("Inf") ? text + "inity" : text);
  }

  private static long time(JsonNode json) {
    return json.isNumber()
        ? json.decimalValue().longValueExact()
        : OffsetDateTime.parse(text(json)).toInstant().toEpochMilli();
  }

  String eventLine(Event event) throws JsonProcessingException {
    if (event instanceof Event.Row row) {
      RelDataType type = requireNonNull(columns().tables.get(row.table())).getRowType();
      return MAPPER.writeValueAsString(
          ImmutableMap.of(
              "table", row.table(), "row", RowFormat.named(row.values().toArray(), type)));
    }
    Event.Sample sample = (Event.Sample) event;
    boolean stale =
        Double.doubleToRawLongBits(sample.value()) == Double.doubleToRawLongBits(PlanRuntime.STALE);
    return MAPPER.writeValueAsString(
        ImmutableMap.of(
            "labels",
            sample.series(),
            "time",
            sample.time(),
            "value",
            stale ? STALE : sample.value()));
  }

  /** Returns the line that {@code asap run --format json} prints. */
  String answerLine(Outcome outcome) throws JsonProcessingException {
    RelDataType type = requireNonNull(columns().queries.get(outcome.query()));
    Answer answer = outcome.answer();
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("query", outcome.query());
    json.put("time", Instant.ofEpochMilli(outcome.time()).toString());
    json.put("rows", answer.rows().stream().map(row -> RowFormat.named(row, type)).toList());
    if (answer.membership() != Membership.EXACT) {
      json.put("certified", answer.membership() == Membership.CERTIFIED);
    }
    json.put("warnings", answer.warnings());
    outcome.error().ifPresent(error -> json.put("error", error));
    return MAPPER.writeValueAsString(json);
  }
}
