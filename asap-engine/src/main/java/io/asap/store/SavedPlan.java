package io.asap.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import io.asap.format.PlanFormat;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;

/**
 * A plan as a data folder has it: a plan file, and a note on each of its queries.
 *
 * @param notes by name; the first release wrote none
 */
record SavedPlan(Plan plan, Map<String, Note> notes) {
  private static final String NOTES = "notes";

  /**
   * What a plan file does not say of a query.
   *
   * @param algebra a digest of the query as it was asked
   * @param varying its parameters
   * @param succeeded whether the running plan has the same query
   * @param neededThrough the event time up to which a retired query holds history that no other has
   */
  record Note(String algebra, String varying, boolean succeeded, long neededThrough) {}

  /** Returns a plan whose queries are as they were asked. */
  static SavedPlan of(Plan plan) {
    Map<String, Note> notes = new HashMap<>();
    for (PlannedQuery planned : plan.queries()) {
      Query query = planned.query();
      notes.put(query.name(), new Note(digest(query.rel()), varying(query), false, 0));
    }
    return new SavedPlan(plan, notes);
  }

  static String algebra(RelNode rel) {
    return RelOptUtil.toString(rel).replace("\r\n", "\n");
  }

  static String digest(RelNode rel) {
    return Hashing.sha256().hashString(algebra(rel), UTF_8).toString();
  }

  static String varying(Query query) {
    return query.varying().stream().map(String::valueOf).sorted().toList().toString();
  }

  static SavedPlan read(JsonNode json) {
    Map<String, Note> notes = new HashMap<>();
    json.path(NOTES)
        .properties()
        .forEach(
            note ->
                notes.put(
                    note.getKey(),
                    new Note(
                        note.getValue().required("algebra").asText(),
                        note.getValue().required("varying").asText(),
                        note.getValue().required("succeeded").asBoolean(),
                        note.getValue().required("needed_through").asLong())));
    return new SavedPlan(PlanFormat.read(json.toString()), notes);
  }

  ObjectNode write() {
    ObjectNode json = PlanFormat.write(plan, List.of());
    ObjectNode all = json.putObject(NOTES);
    notes.forEach(
        (name, note) ->
            all.putObject(name)
                .put("algebra", note.algebra)
                .put("varying", note.varying)
                .put("succeeded", note.succeeded)
                .put("needed_through", note.neededThrough));
    return json;
  }

  /** Returns the part that serves some of the queries. */
  SavedPlan only(Predicate<PlannedQuery> wanted) {
    PlanUnion part = PlanUnion.like(plan);
    plan.queries().stream()
        .filter(wanted)
        .forEach(planned -> part.addQuery(plan, planned, planned.query()));
    return new SavedPlan(part.build(plan.deployment()), notes);
  }

  /** Returns this without the queries that name what no plan file can, such as a database. */
  SavedPlan carried() {
    return isCarried() ? this : only(one -> only(one::equals).isCarried());
  }

  private boolean isCarried() {
    try {
      PlanFormat.read(PlanFormat.write(plan, List.of()).toString());
      return true;
    } catch (InputException e) {
      return false;
    }
  }
}
