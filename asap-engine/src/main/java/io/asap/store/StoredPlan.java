package io.asap.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.promql.PromqlOptions;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * The plan whose states a data folder holds, and the {@linkplain Succession retired} queries that
 * run beside it. Other statistics, costs or releases may choose another plan for the same workload.
 */
public final class StoredPlan {
  private static final String FILE = "plan.json";

  /** The key of the plan file that has the {@link #digest} of its queries. */
  private static final String ASKED = "queries_digest";

  private static final String RETIRED = "retired";

  /** What a server has before its first plan. */
  public static final StoredPlan NONE = new StoredPlan("", List.of());

  private final String digest;

  /** The plan that ran last, if any did, and then the retired parts of those before it. */
  private final List<SavedPlan> plans;

  private StoredPlan(String digest, List<SavedPlan> plans) {
    this.digest = digest;
    this.plans = plans;
  }

  /**
   * Reads a folder's plan, if it has one.
   *
   * @param unlessDamaged whether a damaged plan is the same as none
   * @throws InputException if the folder is of another format, or its plan is damaged
   */
  public static StoredPlan read(Path dir, boolean unlessDamaged) {
    Path file = dir.resolve(FILE);
    if (!Files.exists(file)) {
      return NONE;
    }
    Format.claim(dir, DataFolder.Owner.SERVER);
    try {
      ObjectNode json = new ObjectMapper().readValue(Files.readString(file), ObjectNode.class);
      List<SavedPlan> plans = new ArrayList<>();
      json.path(RETIRED).forEach(retired -> plans.add(SavedPlan.read(retired)));
      plans.add(0, SavedPlan.read(json.without(RETIRED)));
      return new StoredPlan(json.required(ASKED).asText(), plans);
    } catch (IOException | IllegalArgumentException | InputException e) {
      if (unlessDamaged) {
        return NONE;
      }
      throw new InputException(
          file + " cannot be read; restore a copy, or start once with --replan", e);
    }
  }

  /** Returns the plan, if it was made for the same queries, deployment and evidence. */
  public Optional<Plan> planFor(Workload workload) {
    return plans.stream()
        .limit(1)
        .map(SavedPlan::plan)
        .filter(plan -> digest.equals(digest(workload.queries())) && isOnTermsOf(workload, plan))
        .map(plan -> withQueriesOf(workload, plan))
        .findFirst();
  }

  /** Returns the plan that ran last, with its queries as a plan file has them. */
  public Optional<Plan> last() {
    return plans.stream().findFirst().map(SavedPlan::plan);
  }

  /** Returns the event time after which some retired query is no longer needed. */
  public long nextExpiry() {
    return expiries().min().orElse(Long.MAX_VALUE);
  }

  /** Returns the event time after which none is. */
  public long lastExpiry() {
    return expiries().max().orElse(Long.MIN_VALUE);
  }

  private LongStream expiries() {
    return plans.stream()
        .skip(1)
        .flatMap(retired -> retired.notes().values().stream())
        .mapToLong(SavedPlan.Note::neededThrough);
  }

  /**
   * Returns what must run so that a plan takes over from the stored one, and no history is lost.
   *
   * @param retires false to give that history up
   * @param time how far the samples have come
   */
  public Handover handOverTo(Plan plan, PromqlOptions options, boolean retires, long time) {
    boolean goesOn = !plans.isEmpty() && plan.nodes().equals(plans.get(0).plan().nodes());
    if (goesOn && plans.size() == 1 && !plans.get(0).notes().isEmpty()) {
      return new Handover(plan, this, false);
    }
    Succession succession = new Succession(plan, options, time);
    for (int i = 0; retires && i < plans.size(); i++) {
      succession.follow(plans.get(i), i > 0);
    }
    List<SavedPlan> next = new ArrayList<>(succession.retired());
    next.add(0, SavedPlan.of(plan).carried());
    return new Handover(succession.running(), new StoredPlan(digest(queriesOf(plan)), next), true);
  }

  /** Returns what a handover from this does to the history held. */
  public PlanChange changeBy(Handover handover) {
    List<SavedPlan> next = handover.stored.plans;
    return PlanChange.between(plans, next.get(0).plan(), next.subList(1, next.size()));
  }

  /** Returns a warning if a plan lowers {@code disk} so far that a folder may lose history. */
  public Optional<String> trimBy(Plan plan, Path dir) {
    return last()
        .filter(earlier -> plan.deployment().diskBytes() < earlier.deployment().diskBytes())
        .flatMap(earlier -> DiskBudget.forecast(plan.deployment(), DataFolder.diskBytes(dir)));
  }

  /**
   * Returns how far a folder's samples have come, or else the clock, which is never behind them.
   */
  public static long timeOf(Path dir) {
    try {
      return Bookmark.peek(dir).map(Bookmark.Position::time).orElseGet(System::currentTimeMillis);
    } catch (IOException e) {
      throw RocksDatabase.unreadable(dir, e);
    }
  }

  /**
   * A plan, together with what it needs of earlier ones.
   *
   * @param stored what is known once it runs
   * @param isNew whether that differs from what the folder has
   */
  public record Handover(Plan running, StoredPlan stored, boolean isNew) {
    /** Returns whether anything runs beside the plan. */
    public boolean retires() {
      return stored.plans.size() > 1;
    }

    /** Returns what the windows and results cost that are kept beside a plan. */
    public double retiredCost(Plan plan) {
      return running.nodes().stream()
          .skip(plan.nodes().size())
          .filter(PlanNode::isKept)
          .mapToDouble(PlanNode::cost)
          .sum();
    }

    /** Notes it in a folder, which the caller must have open. */
    public void save(Path dir) {
      if (isNew) {
        ObjectNode json = stored.plans.get(0).write().put(ASKED, stored.digest);
        ArrayNode retired = json.putArray(RETIRED);
        stored.plans.stream().skip(1).forEach(earlier -> retired.add(earlier.write()));
        FolderNotes.write(dir, FILE, json);
      }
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

  /** It has the algebra and not the text, so a release that corrects a meaning plans again. */
  private static String digest(List<Query> queries) {
    Hasher hasher = Hashing.sha256().newHasher();
    queries.stream()
        .map(
            query ->
                List.of(query.name(), SavedPlan.algebra(query.rel()), SavedPlan.varying(query))
                    .toString())
        .sorted()
        .forEach(query -> hasher.putString(query, UTF_8));
    return hasher.hash().toString();
  }
}
