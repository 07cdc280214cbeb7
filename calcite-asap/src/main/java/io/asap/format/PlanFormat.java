package io.asap.format;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.asap.accuracy.Evidence;
import io.asap.family.SketchFamily;
import io.asap.family.catalog.Families;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.workload.Deployment;
import io.asap.workload.InputException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apiguardian.api.API;

/**
 * Turns a plan into a plan file and back. A reader passes over keys that it does not know, so a
 * report may add its own.
 */
@API(status = API.Status.STABLE)
public final class PlanFormat {
  private static final int VERSION = 1;
  private static final String RECORDED = "recorded";
  private static final String DEFAULT_TYPES = "calcite";

  private PlanFormat() {}

  /**
   * Returns the file of a plan. Any plan has one, but {@link #read} refuses it if it names what no
   * file can carry, such as a database's table or a user's function.
   *
   * @param recorded the metrics that the plan reads and that are fed from its own answers
   */
  @API(status = API.Status.INTERNAL)
  public static ObjectNode write(Plan plan, List<String> recorded) {
    TypeFormat types = new TypeFormat();
    TableFormat tables = new TableFormat(types, ColumnsRead.of(plan));
    OperatorWriter operators = new OperatorWriter(types, tables);
    ObjectNode file = Json.object("version", VERSION);
    ArrayNode queries = file.putArray("queries");
    plan.queries().forEach(query -> queries.add(QueryFormat.write(query, queries.size())));
    file.set("nodes", Json.array(plan.nodes(), node -> write(node, operators)));
    return file.setAll(
        Json.object(
            "cost",
            Json.object("selected", plan.cost()),
            "solver",
            Json.object("status", plan.gap() == 0 ? "optimal" : "feasible", "gap", plan.gap()),
            "deployment",
            write(plan.deployment()),
            "declared",
            plan.evidence(),
            RECORDED,
            recorded,
            "tables",
            tables.written(),
            "type_system",
            nameOfTypeSystem(plan),
            "types",
            types.written()));
  }

  private static ObjectNode write(PlanNode node, OperatorWriter operators) {
    ObjectNode json = Json.object("id", node.id()).setAll(operators.write(node.rel()));
    return json.setAll(
        Json.object(
            "inputs", node.inputs(),
            "queries", node.queries(),
            "retained_millis", node.retainedMillis(),
            "cost", node.cost(),
            "memory_bytes", Math.round(node.bytes())));
  }

  /** A file has the names of the sketch families, and a disk budget only if there is one. */
  private static ObjectNode write(Deployment deployment) {
    ObjectNode json = Json.MAPPER.valueToTree(deployment.withSketches(List.of()));
    json.remove("sketches");
    if (Double.isInfinite(deployment.diskBytes())) {
      json.remove("disk_bytes");
    }
    return json.set("families", Json.MAPPER.valueToTree(deployment.families()));
  }

  private static Deployment readDeployment(JsonNode json) {
    List<String> names = Json.list(json, "families", JsonNode::asText);
    ObjectNode rest = json.deepCopy();
    rest.remove("families");
    rest.putArray("sketches");
    rest.putIfAbsent("disk_bytes", rest.numberNode(Double.POSITIVE_INFINITY));
    return Json.as(rest, Deployment.class)
        .withSketches(
            names.stream()
                .flatMap(name -> Families.named(name).stream())
                .filter(SketchFamily.class::isInstance)
                .map(SketchFamily.class::cast)
                .toList());
  }

  private static Map<String, RelDataTypeSystem> typeSystems() {
    Map<String, RelDataTypeSystem> systems =
        new HashMap<>(Map.of(DEFAULT_TYPES, RelDataTypeSystem.DEFAULT));
    FunctionFormat.vocabularies().forEach(words -> systems.putAll(words.typeSystems()));
    return systems;
  }

  private static String nameOfTypeSystem(Plan plan) {
    if (plan.nodes().isEmpty()) {
      return DEFAULT_TYPES;
    }
    Class<?> used =
        plan.nodes().get(0).rel().getCluster().getTypeFactory().getTypeSystem().getClass();
    return Maps.filterValues(typeSystems(), system -> system.getClass().equals(used))
        .keySet()
        .stream()
        .findFirst()
        .orElse(used.getName());
  }

  /**
   * Returns the plan in a file. Like any plan, it is for one thread at a time.
   *
   * @throws InputException if the file is of another version, is damaged, or names what it cannot
   *     carry
   */
  public static Plan read(String text) {
    return read(text, false);
  }

  /**
   * Returns the plan in a file, perhaps with the charsets that the first release wrote into it.
   * They change no value, but they are part of the names under which that release's Flink job saved
   * its states.
   */
  @API(status = API.Status.INTERNAL)
  public static Plan read(String text, boolean withCharsets) {
    JsonNode file = parse(text);
    if (!withCharsets) {
      file.findParents("charset").forEach(parent -> ((ObjectNode) parent).remove("charset"));
    }
    if (!file.path("version").isInt() || !file.has("nodes")) {
      throw new InputException("this is no plan file; write one with 'asap plan --format json'");
    } else if (file.get("version").asInt() != VERSION) {
      throw new InputException(
          "the plan file has version %s, and this ASAP reads version %s; upgrade ASAP, or plan again with this one"
              .formatted(file.get("version"), VERSION));
    }
    if (!file.path(RECORDED).isEmpty()) {
      throw new InputException(
          "the plan's queries read %s, which its own rules record, and a plan file cannot carry that; supply them as data, or use the local engine"
              .formatted(file.get(RECORDED)));
    }
    return part("", () -> read(file));
  }

  private static JsonNode parse(String text) {
    try {
      return Json.MAPPER.readTree(text);
    } catch (JsonProcessingException e) {
      String line = e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
      throw new InputException(
          "the plan file is no valid JSON"
              + line
              + "; write it again with 'asap plan --format json'",
          e);
    }
  }

  private static Plan read(JsonNode file) {
    String typeSystem = Json.text(file, "type_system");
    OperatorReader operators =
        new OperatorReader(
            file,
            requireNonNull(
                typeSystems().get(typeSystem), "the type system " + typeSystem + " is unknown"));
    List<PlanNode> nodes = new ArrayList<>();
    for (JsonNode node : Json.get(file, "nodes")) {
      nodes.add(part(" at node " + nodes.size(), () -> read(node, nodes, operators)));
    }
    List<PlannedQuery> queries =
        Streams.stream(Json.get(file, "queries"))
            .filter(query -> Json.text(query, "status").equals("planned"))
            .sorted(Comparator.comparingInt(query -> Json.integer(query, "position")))
            .map(
                query ->
                    part(" at query " + query.get("name"), () -> QueryFormat.read(query, nodes)))
            .toList();
    return new Plan(
        nodes,
        queries,
        readDeployment(Json.get(file, "deployment")),
        Json.get(file, "declared", Evidence.class),
        Json.number(Json.get(file, "cost"), "selected"),
        Json.number(Json.get(file, "solver"), "gap"));
  }

  private static PlanNode read(JsonNode json, List<PlanNode> earlier, OperatorReader operators) {
    checkArgument(Json.integer(json, "id") == earlier.size(), "its id is not its position");
    List<Integer> inputs = Json.integers(json, "inputs");
    return new PlanNode(
        earlier.size(),
        operators.read(json, inputs.stream().map(input -> earlier.get(input).rel()).toList()),
        inputs,
        Json.get(json, "retained_millis", Long.class),
        Json.list(json, "queries", JsonNode::asText),
        Json.number(json, "cost"),
        Json.number(json, "memory_bytes"));
  }

  /** Calcite reports some invalid operators by assertions. */
  private static <T> T part(String place, Supplier<T> reader) {
    try {
      return reader.get();
    } catch (InputException e) {
      throw e;
    } catch (RuntimeException | AssertionError e) {
      throw new InputException(
          "the plan file cannot be read%s: %s; write it again with 'asap plan --format json'"
              .formatted(place, Objects.requireNonNullElse(e.getMessage(), "a value is invalid")),
          e);
    }
  }
}
