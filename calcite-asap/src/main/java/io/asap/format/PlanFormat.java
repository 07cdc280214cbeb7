package io.asap.format;

import static io.asap.format.Coder.fields;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.asap.accuracy.Evidence;
import io.asap.family.SketchFamily;
import io.asap.family.catalog.Families;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.trait.Traits;
import io.asap.workload.Deployment;
import io.asap.workload.InputException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apiguardian.api.API;

/**
 * Turns a plan into a plan file and back. A reader passes over keys that it does not know, so a
 * report may add its own.
 */
@API(status = API.Status.STABLE)
public final class PlanFormat {
  private static final int VERSION = 1;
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
    JsonWriter writer = new JsonWriter(plan);
    Object file =
        fields(
            "version", VERSION,
            "queries",
                Lists.transform(Ord.zip(plan.queries()), at -> QueryFormat.write(at.e, at.i)),
            "nodes", Lists.transform(plan.nodes(), OperatorFormat::write),
            "cost", fields("selected", plan.cost()),
            "solver", fields("status", plan.gap() == 0 ? "optimal" : "feasible", "gap", plan.gap()),
            "deployment", write(plan.deployment()),
            "declared", plan.evidence(),
            "recorded", recorded);
    ObjectNode json = (ObjectNode) writer.write(file);
    json.set("tables", writer.tables);
    return json.put("type_system", nameOfTypeSystem(plan)).set("types", writer.types);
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

  private static Deployment readDeployment(JsonPart json) {
    List<String> names = json.list("families", String.class);
    ObjectNode rest = json.node().deepCopy();
    rest.remove("families");
    rest.putArray("sketches");
    rest.putIfAbsent("disk_bytes", rest.numberNode(Double.POSITIVE_INFINITY));
    return new JsonPart(rest, null)
        .as(Deployment.class)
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
    if (!file.path("recorded").isEmpty()) {
      throw new InputException(
          "the plan's queries read %s, which its own rules record, and a plan file cannot carry that; supply them as data, or use the local engine"
              .formatted(file.get("recorded")));
    }
    return part("", () -> read(withScope(file)));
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

  /** Reads the types and tables of a file into a cluster of its own. */
  private static JsonPart withScope(JsonNode json) {
    String name = new JsonPart(json, null).text("type_system");
    RelDataTypeSystem system =
        requireNonNull(typeSystems().get(name), "the type system " + name + " is unknown");
    VolcanoPlanner planner = new VolcanoPlanner();
    planner.addRelTraitDef(ConventionTraitDef.INSTANCE);
    Traits.register(planner);
    RelOptCluster cluster =
        new LiteralFormat.Builder(new JavaTypeFactoryImpl(system))
            .cluster(planner, DefaultRelMetadataProvider.INSTANCE);
    JsonPart file =
        new JsonPart(
            json,
            new JsonPart.Scope(cluster, new ArrayList<>(), new ArrayList<>(), new ArrayList<>()));
    file.get("types").elements().forEach(type -> file.scope().types().add(TypeFormat.read(type)));
    file.scope().tables().addAll(file.get("tables").map(TableFormat::read));
    return file;
  }

  private static Plan read(JsonPart file) {
    List<PlanNode> nodes = file.scope().nodes();
    for (JsonPart node : file.get("nodes").elements()) {
      nodes.add(part(" at node " + nodes.size(), () -> OperatorFormat.read(node)));
    }
    List<PlannedQuery> queries =
        file.get("queries").elements().stream()
            .filter(query -> query.text("status").equals("planned"))
            .sorted(Comparator.comparingInt(query -> query.integer("position")))
            .map(
                query ->
                    part(" at query " + query.node().get("name"), () -> QueryFormat.read(query)))
            .toList();
    return new Plan(
        nodes,
        queries,
        readDeployment(file.get("deployment")),
        file.get("declared", Evidence.class),
        file.get("cost").get("selected", Double.class),
        file.get("solver").get("gap", Double.class));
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
