package io.asap.export.prometheus;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.asap.accuracy.Guarantee;
import io.asap.cost.Statistics;
import io.asap.export.prometheus.query.EditableQuery;
import io.asap.export.prometheus.query.Promql;
import io.asap.export.prometheus.query.UnplannedSelectors;
import io.asap.export.prometheus.verify.DryRun;
import io.asap.export.prometheus.verify.PacedServer;
import io.asap.export.prometheus.verify.Promise;
import io.asap.export.prometheus.verify.RuleManifest;
import io.asap.export.prometheus.verify.UnsavedValues;
import io.asap.input.ServerAccess;
import io.asap.load.DeclaredQuery;
import io.asap.load.QuerySite;
import io.asap.load.Recording;
import io.asap.milp.MilpSelector;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.plan.Rules;
import io.asap.rules.AsapRules;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Chooses what a Prometheus should record for a workload, and writes the files for it. */
public final class PrometheusExport {
  /** Prometheus keeps nothing but samples, so every operator runs when its query is asked. */
  private static final Deployment PROMETHEUS =
      Deployment.DEFAULT
          .with(Deployment.Capability.INGESTION, false)
          .with(Deployment.Capability.RAW_WINDOWS, false)
          .with(Deployment.Capability.KEPT_RESULTS, false);

  /**
   * What is done for one rule or panel.
   *
   * @param before its predicted cost in cores
   * @param after the same once rewritten, without the new rules
   * @param promise null if it is left alone
   * @param detail the error that was measured, or why it is left alone
   */
  public record Treatment(
      String name, double before, double after, @Nullable Promise promise, String detail) {}

  /**
   * An export.
   *
   * @param queries the costliest first
   * @param historyMillis how far back the readers of the export's own file of rules reach
   * @param retired how many rules are written only for the copies of an earlier export; empty if no
   *     server has told
   * @param blockers the queries whose selectors would have matched some rule's series
   */
  public record Exported(
      Map<String, String> files,
      List<Treatment> queries,
      int rules,
      int rulesInGroups,
      OptionalInt retired,
      double series,
      double rulesCost,
      long historyMillis,
      List<String> blockers) {}

  private final Map<String, Query> asked = new LinkedHashMap<>();
  private final Map<String, String> leftAlone = new HashMap<>();
  private final Map<String, DryRun.Finding> measured = new HashMap<>();
  private final Map<RuleManifest.Reader, DryRun.Finding> findings = new HashMap<>();
  private final Set<Path> inputs = new LinkedHashSet<>();
  private final List<EditableQuery> editable;
  private final @Nullable PacedServer server;
  private final double allowedError;
  private final LeakGuard guard;
  private final SeriesCounts counts;
  private final RuleCatalog catalog;
  private final PrometheusCosts costs;
  private final EarlierRules earlier;
  private final Optional<DeployedRules> deployed;

  /**
   * Prepares an export.
   *
   * @param dashboards the files of all dashboards, also of those that declare no query
   * @param valid those of the declared queries that the front end takes
   * @param access the user's server, if sizes and errors can be measured there
   * @param allowedError 0 to allow no rewrite whose error must be measured
   */
  public PrometheusExport(
      List<DeclaredQuery> declared,
      List<Path> dashboards,
      Workload valid,
      Statistics statistics,
      @Nullable ServerAccess access,
      double allowedError) {
    checkArgument(allowedError == 0 || access != null, "an error can be measured only on a server");
    this.server = access == null ? null : new PacedServer(access);
    this.allowedError = allowedError;
    Map<String, Query> byName = Maps.uniqueIndex(valid.queries(), Query::name);
    List<Query> logged = new ArrayList<>();
    List<EditableQuery> found = new ArrayList<>();
    for (DeclaredQuery query : declared) {
      Query lowered = byName.get(query.name());
      if (lowered == null || query.language() != DeclaredQuery.Language.PROMQL) {
        continue;
      } else if (query.provenance().site() instanceof QuerySite.InLog) {
        logged.add(lowered);
        continue;
      }
      checkOriginal(query, lowered);
      asked.put(query.name(), lowered);
      try {
        found.add(EditableQuery.of(query));
        inputs.add(Util.last(found).file());
      } catch (InputException e) {
        leftAlone.put(query.name(), requireNonNull(e.getMessage()));
      }
    }
    editable = LoggedViews.weigh(found, logged);
    guard =
        new LeakGuard(
            ImmutableList.copyOf(Iterables.concat(asked.values(), logged)),
            UnplannedSelectors.of(declared, dashboards, byName.keySet()));
    counts =
        new SeriesCounts(
            statistics,
            server,
            editable.stream()
                .flatMap(it -> it.template().broadParameters().stream())
                .collect(toImmutableSet()));
    catalog = new RuleCatalog(editable, counts, guard);
    costs = new PrometheusCosts(counts);
    deployed = Optional.ofNullable(server).flatMap(PacedServer::ruleGroups).map(DeployedRules::new);
    earlier = new EarlierRules(declared, editable, deployed.orElse(null), counts, costs);
  }

  /** A second export would drop the rules that a copy reads. */
  private static void checkOriginal(DeclaredQuery query, Query lowered) {
    Recording recording = query.provenance().recording();
    if ((recording != null && recording.metric().startsWith(RecordingRule.PREFIX))
        || Promql.selectors(lowered.rel()).stream()
            .anyMatch(it -> it.metric().startsWith(RecordingRule.PREFIX))) {
      throw new InputException(
          "%s: '%s' uses a metric named %s..., so an export wrote this file; give the original"
              .formatted(query.place(), query.name(), RecordingRule.PREFIX));
    }
  }

  /** Plans again, without the estimates of a query, for as long as one misses the allowed error. */
  public Exported run() {
    Set<String> exactOnly = new HashSet<>();
    List<Rewrite> rewrites;
    do {
      rewrites = select(query -> allowedError > 0 && !exactOnly.contains(query.name()));
    } while (exactOnly.addAll(tooInexact(rewrites)));
    RuleManifest manifest = Rewrite.manifest(rewrites, allowedError);
    List<RecordingRule> rules = RuleFiles.written(rewrites);
    Optional<List<RecordingRule>> retired = deployed.map(it -> it.retired(rules, catalog));
    return new Exported(
        RuleFiles.of(rewrites, retired.orElse(List.of()), manifest, inputs),
        treatments(rewrites, exactOnly),
        rules.size(),
        (int) rules.stream().filter(rule -> rule.home().group() != null).count(),
        retired.stream().mapToInt(List::size).findAny(),
        rules.stream().mapToDouble(counts::of).sum(),
        rules.stream().mapToDouble(costs::ofRule).sum(),
        RuleFiles.historyMillis(manifest),
        guard.blockers());
  }

  /** Returns how long the server takes for one request of a query as it stands. */
  public Optional<Duration> time(Treatment query) {
    Query original = requireNonNull(asked.get(query.name()));
    Schedule schedule = original.schedule();
    return server == null
        ? Optional.empty()
        : server.time(
            original.text(),
            server.now(),
            schedule.intervalMillis(),
            schedule.repeatsResults() ? schedule.historyMillis() : 0);
  }

  private List<Rewrite> select(Predicate<EditableQuery> mayEstimate) {
    RecordedSeriesRule.Ways ways =
        new RecordedSeriesRule.Ways(catalog, earlier, counts, mayEstimate);
    Workload workload =
        Workload.of(editable.stream().map(ways::register).toArray(Query[]::new))
            .withDeployment(PROMETHEUS);
    Rules rules =
        new Rules(
            List.of(
                List.of(AsapRules.PARAMETER_PULL_UP),
                List.of(
                    RecordedSeriesRule.Ways.onRoots(
                        config -> new RecordedSeriesRule(config, ways))),
                List.of(
                    RecordedSeriesRule.Ways.onRoots(
                        config ->
                            new DerivationRule(
                                config, ways, new FinerRules(catalog, counts, costs))))),
            List.of(),
            List.of(AsapRules.QUERY_TIME),
            List.of());
    Plan plan = new Planner(rules, costs, new MilpSelector()).explore(workload).select();
    return plan.queries().stream()
        .map(query -> ways.of(plan.nodes().get(query.node()).rel()))
        .filter(way -> !way.reads().isEmpty())
        .toList();
  }

  private List<String> tooInexact(List<Rewrite> rewrites) {
    List<Rewrite> estimates =
        rewrites.stream().filter(it -> it.promise() == Promise.MEASURED).toList();
    if (server == null || estimates.isEmpty()) {
      return List.of();
    }
    RuleManifest manifest = Rewrite.manifest(estimates, allowedError);
    PacedServer asking = server;
    long now = asking.now();
    DryRun dry = new DryRun(asking, manifest, now);
    List<String> failed = new ArrayList<>();
    for (RuleManifest.Reader reader : manifest.readers()) {
      DryRun.Finding finding =
          findings.computeIfAbsent(reader, it -> dry.check(UnsavedValues.choose(it, asking, now)));
      measured.put(reader.name(), finding);
      if (finding.error() > allowedError) {
        failed.add(reader.name());
      }
    }
    return failed;
  }

  private List<Treatment> treatments(List<Rewrite> rewrites, Set<String> exactOnly) {
    Map<String, Rewrite> chosen = Maps.uniqueIndex(rewrites, rewrite -> rewrite.query().name());
    List<Treatment> all = new ArrayList<>();
    for (EditableQuery query : editable) {
      RelNode rel = Promql.algebra(query.printed());
      double before = costs.ofQuery(rel, query.schedule());
      Rewrite rewrite = chosen.get(query.name());
      if (rewrite == null) {
        all.add(
            new Treatment(
                query.name(),
                before,
                before,
                null,
                exactOnly.contains(query.name()) ? error(query) : whyNot(query, rel)));
      } else {
        double after = costs.ofQuery(Promql.algebra(rewrite.text()), query.schedule());
        all.add(
            new Treatment(
                query.name(),
                before,
                after,
                rewrite.promise(),
                rewrite.promise() == Promise.MEASURED ? error(query) : ""));
      }
    }
    leftAlone.forEach(
        (name, reason) -> {
          Query query = requireNonNull(asked.get(name));
          double cost = costs.ofQuery(Promql.canonical(query.rel()), query.schedule());
          all.add(new Treatment(name, cost, cost, null, reason));
        });
    all.sort(
        Comparator.comparingDouble(Treatment::before).reversed().thenComparing(Treatment::name));
    return all;
  }

  private String error(EditableQuery query) {
    DryRun.Finding finding = requireNonNull(measured.get(query.name()));
    if (!finding.note().isEmpty()) {
      return "the error of recorded parts is unknown: " + finding.note();
    } else if (finding.isAllZero() && finding.error() == 0) {
      return "every value was zero, so no error could show";
    }
    return Double.isFinite(finding.error())
        ? "recorded parts are off by " + Guarantee.brief(100 * finding.error()) + "%"
        : "recorded parts differ in which series or zeros they give";
  }

  private String whyNot(EditableQuery query, RelNode rel) {
    if (Promql.operators(rel).noneMatch(Promql::combinesSeries)) {
      return "it aggregates nothing";
    } else if (allowedError == 0
        && query.template().restore(query.printed()).contains("__rate_interval")) {
      return "its range follows the zoom; see --measured-error";
    }
    if (query.template().hasPlaceholder(query.printed())) {
      return "no rule that serves every value of its variables is possible, or pays";
    }
    return query.isRule() ? "it shares nothing that is worth a rule" : "no rule pays for it";
  }
}
