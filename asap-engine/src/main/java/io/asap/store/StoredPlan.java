package io.asap.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.asap.format.PlanFormat;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;

/**
 * The plan whose states a data folder holds. Other statistics, costs or releases may choose another
 * plan for the same workload, which would start without the history of those states.
 */
public final class StoredPlan {
  private static final String FILE = "plan.json";

  /** The key of the plan file that has the {@link #digest} of its queries. */
  private static final String ASKED = "queries_digest";

  private StoredPlan() {}

  /**
   * Returns a folder's plan, if that was made for the same queries, deployment and evidence.
   *
   * @throws InputException if the folder is of another format, or its plan is damaged
   */
  public static Optional<Plan> read(Path dir, Workload workload) {
    Path file = dir.resolve(FILE);
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    Format.claim(dir);
    try {
      String text = Files.readString(file);
      JsonNode asked = new ObjectMapper().readTree(text).required(ASKED);
      return Optional.of(text)
          .filter(unused -> asked.asText().equals(digest(workload.queries())))
          .map(PlanFormat::read)
          .filter(plan -> isOnTermsOf(workload, plan))
          .map(plan -> withQueriesOf(workload, plan));
    } catch (IOException | IllegalArgumentException | InputException e) {
      throw new InputException(
          file + " cannot be read; restore a copy, or start once with --replan", e);
    }
  }

  private static boolean isOnTermsOf(Workload workload, Plan plan) {
    return plan.deployment().equals(workload.deployment())
        && plan.evidence().equals(workload.evidence())
        && terms(queriesOf(plan)).equals(terms(workload.queries()));
  }

  private static Set<List<Object>> terms(List<Query> queries) {
    return queries.stream()
        .map(query -> List.<Object>of(query.name(), query.schedule(), query.target()))
        .collect(toSet());
  }

  private static List<Query> queriesOf(Plan plan) {
    return plan.queries().stream().map(PlannedQuery::query).toList();
  }

  /** A plan file does not have the algebra as it was asked, by which a query is recognised. */
  private static Plan withQueriesOf(Workload workload, Plan plan) {
    Map<String, PlannedQuery> byName =
        Maps.uniqueIndex(plan.queries(), planned -> planned.query().name());
    List<PlannedQuery> queries =
        workload.queries().stream()
            .map(
                query -> {
                  PlannedQuery planned = requireNonNull(byName.get(query.name()));
                  return new PlannedQuery(
                      query,
                      planned.node(),
                      planned.columns(),
                      planned.basis(),
                      planned.quantiles());
                })
            .toList();
    return new Plan(
        plan.nodes(), queries, plan.deployment(), plan.evidence(), plan.cost(), plan.gap());
  }

  /** Notes a plan in a folder that the caller has open, unless no plan file can carry it. */
  static void write(Path dir, Plan plan) throws IOException {
    String text = PlanFormat.write(plan, List.of()).put(ASKED, digest(queriesOf(plan))).toString();
    try {
      PlanFormat.read(text);
    } catch (InputException e) {
      Files.deleteIfExists(dir.resolve(FILE));
      return;
    }
    PrivateFiles.replace(dir, FILE, text);
  }

  /** It has the algebra and not the text, so a release that corrects a meaning plans again. */
  private static String digest(List<Query> queries) {
    Hasher hasher = Hashing.sha256().newHasher();
    queries.stream()
        .map(
            query ->
                List.of(
                        query.name(),
                        RelOptUtil.toString(query.rel()).replace("\r\n", "\n"),
                        query.varying().stream().map(String::valueOf).sorted().toList())
                    .toString())
        .sorted()
        .forEach(query -> hasher.putString(query, UTF_8));
    return hasher.hash().toString();
  }
}
