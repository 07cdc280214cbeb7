package io.asap.server.planning;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import io.asap.cost.SourceStatistics;
import io.asap.engine.Engine;
import io.asap.engine.LiveWorkload;
import io.asap.importer.ServerStatistics;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.Planning;
import io.asap.promql.PromqlFrontend;
import io.asap.promql.PromqlOptions;
import io.asap.selection.InfeasibleException;
import io.asap.server.api.Meters;
import io.asap.server.api.ServerOptions;
import io.asap.server.ingest.Ingestion;
import io.asap.server.ingest.SamplesRead;
import io.asap.server.observe.IndexStatistics;
import io.asap.server.observe.LearnedQuery;
import io.asap.server.observe.Traffic;
import io.asap.server.observe.WorkloadText;
import io.asap.server.query.Statements;
import io.asap.server.upstream.UpstreamWatch;
import io.asap.store.StoredPlan;
import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Changes the plan of a running server. The next plan is chosen and filled while the last one
 * serves, and takes over between two writes.
 */
public final class Replanner {
  /** After each try it rests this many times as long, which bounds its share of a core. */
  private static final int REST = 4;

  /** New queries come a dashboard at a time, so it waits for the last of them, but not for ever. */
  private static final Duration QUIET = Duration.ofSeconds(1);

  private static final long LONGEST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final long LOOK_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** What nobody needs any more is dropped at most this often, in event time. */
  private static final long TIDY_MILLIS = Duration.ofHours(1).toMillis();

  /** New statistics are tried once answers have taken this many times as long as planning does. */
  private static final int WORTH_A_TRY = 20;

  /**
   * A change must save this share of the cost, and repay its price in a day or in twice its own
   * time.
   */
  private static final double LEAST_GAIN = 0.2;

  private static final double REPAY_SECONDS = 86_400;

  private final WorkloadFiles files;
  private final ServerOptions options;
  private final Ingestion ingestion;
  private final Traffic traffic;
  private final @Nullable UpstreamWatch watch;
  private final Runnable onSwitch;
  private final Meters meters;
  private final Consumer<String> log;

  /** The keys of learned queries for which there is no room, or no plan. */
  private final Set<String> declined =
      Collections.newSetFromMap(
          Caffeine.newBuilder()
              .maximumSize(10_000)
              .expireAfterWrite(Duration.ofDays(1))
              .<String, Boolean>build()
              .asMap());

  private volatile ChosenPlan chosen;
  private volatile Statements statements;
  private long restsUntilNanos = System.nanoTime();
  private long lookedNanos = System.nanoTime();
  private @Nullable Long newsSinceNanos;
  private long tidiedAt = Long.MIN_VALUE;
  private long answerNanosAtTry;

  /** Starts with a plan that the ingestion runs. A listener is told when another takes over. */
  public Replanner(
      WorkloadFiles files,
      ChosenPlan first,
      ServerOptions options,
      Ingestion ingestion,
      Traffic traffic,
      @Nullable UpstreamWatch watch,
      Runnable onSwitch,
      Meters meters,
      Consumer<String> log) {
    this.files = files;
    this.chosen = first;
    this.options = options;
    this.ingestion = ingestion;
    this.traffic = traffic;
    this.watch = watch;
    this.onSwitch = onSwitch;
    this.meters = meters;
    this.log = log;
    this.statements = new Statements(ingestion.live(), first.served().files());
    meters.gauge(
        "asap_planned_queries",
        "Queries of the running plan.",
        () -> chosen.plan().queries().size());
    meters.gauge(
        "asap_learned_queries",
        "Those of them that no file has.",
        () -> chosen.served().learned().size());
    meters.gauge(
        "asap_cache_bytes",
        "Memory held by recent queries and their finished steps.",
        () -> (double) statements.bytes());
  }

  public ChosenPlan chosen() {
    return chosen;
  }

  public Statements statements() {
    return statements;
  }

  /** Returns how an upstream changes what the files say of the meaning of PromQL. */
  public static UnaryOperator<PromqlOptions> meaningOf(@Nullable UpstreamWatch watch) {
    return watch == null ? UnaryOperator.identity() : watch.settings()::meaning;
  }

  /**
   * Reads the files again, and returns once a plan for them runs.
   *
   * @throws InputException if they are faulty or have no plan, in which case nothing changes
   */
  public synchronized void reload() {
    reload("reload");
  }

  private void reload(String cause) {
    try {
      Engine engine = files.load(meaningOf(watch), cause.equals("reload"));
      ServedWorkload served = servedOf(engine, chosen.served().learned());
      StoredPlan stored = chosen.handover().stored();
      if (stored.planFor(served.workload()).isPresent()
          && engine.promqlOptions().equals(statements.options())
          && engine.defaultTarget().equals(chosen.served().files().defaultTarget())) {
        log.accept("the files were read again, and ask for the same as before");
      } else {
        switchTo(select(measured(served), planning -> {}), cause);
      }
    } catch (InputException | InfeasibleException e) {
      log.accept("the files cannot be used, so the plan stays: " + e.getMessage());
      throw new InputException(requireNonNull(e.getMessage()), e);
    }
  }

  /** Changes the plan if the upstream, the traffic or the passing of time calls for that. */
  public synchronized void review() {
    long started = System.nanoTime();
    if (started < restsUntilNanos) {
      return;
    }
    try {
      if (!meaningOf(watch).apply(statements.options()).equals(statements.options())) {
        restsUntilNanos = started + LONGEST_WAIT_NANOS;
        reload("upstream");
      } else if (ingestion.newest().isPresent() || watch != null) {
        boolean tidies = eventTime() - TIDY_MILLIS >= tidiedAt;
        if (tidies || hasNews(started) || started - lookedNanos >= LOOK_NANOS) {
          lookedNanos = started;
          newsSinceNanos = null;
          tidiedAt = tidies ? eventTime() : tidiedAt;
          look(tidies);
        }
      }
    } finally {
      long now = System.nanoTime();
      restsUntilNanos = Math.max(restsUntilNanos, now + REST * (now - started));
    }
  }

  private boolean hasNews(long now) {
    Optional<Duration> quiet = traffic.quietSinceNews();
    if (quiet.isEmpty() || !options.learns()) {
      return false;
    }
    newsSinceNanos = Objects.requireNonNullElse(newsSinceNanos, now);
    return quiet.get().compareTo(QUIET) >= 0 || now - newsSinceNanos >= LONGEST_WAIT_NANOS;
  }

  private void look(boolean tidies) {
    ServedWorkload served = chosen.served();
    Traffic.Proposal proposal =
        options.learns()
            ? traffic.propose(served.learned(), declined, eventTime())
            : new Traffic.Proposal(List.of(), false, false);
    StoredPlan stored = chosen.handover().stored();
    boolean expired = tidies && stored.nextExpiry() < eventTime();
    if (proposal.pays()
        || (tidies && proposal.forgets())
        || (expired && proposal.queries().size() > served.learned().size())) {
      learn(proposal.queries());
    } else if (expired) {
      switchTo(ChosenPlan.keep(files, served, chosen.plan(), stored, true, eventTime()), "expiry");
    } else {
      chosen = chosen.with(served.askedAs(proposal.queries()));
      if (tidies && options.dataFolder() != null) {
        chosen.served().saveLearned(requireNonNull(options.dataFolder()));
      }
      if (options.learns()
          && traffic.totalNanos() - answerNanosAtTry > WORTH_A_TRY * chosen.planningNanos()) {
        answerNanosAtTry = traffic.totalNanos();
        tryStatistics();
      }
    }
  }

  /** Plans for some learned queries, less those new ones that would crowd out what is held. */
  private void learn(List<LearnedQuery> proposed) {
    Set<String> known =
        chosen.served().learned().stream().map(LearnedQuery::key).collect(toImmutableSet());
    List<LearnedQuery> fresh =
        proposed.stream().filter(query -> !known.contains(query.key())).toList();
    try {
      ServedWorkload served = measured(servedOf(chosen.served().files(), proposed));
      fresh.stream()
          .filter(query -> !served.learned().contains(query))
          .forEach(query -> declined.add(query.key()));
      ChosenPlan next = select(served, planning -> {});
      List<LearnedQuery> heavy = heaviest(next.plan(), fresh);
      if (!heavy.isEmpty()) {
        heavy.forEach(query -> declined.add(query.key()));
        log.accept(
            "%d of the queries that are asked would take too much memory, and are not planned, such as %.200s"
                .formatted(heavy.size(), heavy.get(0).text()));
        lookedNanos -= LOOK_NANOS;
      } else if (chosen.handover().stored().planFor(served.workload()).isEmpty()) {
        switchTo(next, "traffic");
      }
    } catch (InfeasibleException e) {
      fresh.forEach(query -> declined.add(query.key()));
      log.accept(
          "the queries that are asked do not fit the deployment, and are not planned: "
              + e.getMessage());
    }
  }

  /** Returns the new queries without which a plan is predicted to fit in half of the memory. */
  private List<LearnedQuery> heaviest(Plan plan, List<LearnedQuery> fresh) {
    Map<String, Double> bytes = new HashMap<>();
    for (PlanNode node : plan.nodes()) {
      node.queries()
          .forEach(name -> bytes.merge(name, node.bytes() / node.queries().size(), Double::sum));
    }
    double excess =
        plan.bytes() - Math.max(options.limits().stateBytes() / 2.0, chosen.plan().bytes());
    List<LearnedQuery> heavy = new ArrayList<>();
    Comparator<LearnedQuery> byBytes =
        Comparator.comparingDouble(query -> bytes.getOrDefault(query.name(), 0.0));
    for (LearnedQuery query : ImmutableList.sortedCopyOf(byBytes.reversed(), fresh)) {
      double own = bytes.getOrDefault(query.name(), 0.0);
      if (excess > 0 && own > options.limits().stateBytes() / 1000.0) {
        heavy.add(query);
        excess -= own;
      }
    }
    return heavy;
  }

  /** Switches to the plan that the index's statistics give, if that gains enough. */
  private void tryStatistics() {
    ServedWorkload before = chosen.served();
    ServedWorkload served = measured(before);
    boolean drifted =
        served.metrics().stream()
            .mapToDouble(
                metric ->
                    served.statistics().of(metric).rowsPerSecond()
                        / before.statistics().of(metric).rowsPerSecond())
            .anyMatch(ratio -> ratio > 2 || ratio < 0.5);
    if (drifted) {
      double[] cost = {0};
      ChosenPlan next = select(served, planning -> cost[0] = planning.priced(chosen.plan()).cost());
      double gain = cost[0] - next.plan().cost();
      double retiredSeconds =
          next.handover().retires()
              ? (next.handover().stored().lastExpiry() - eventTime()) / 1e3
              : 0;
      double price =
          next.handover().retiredCost(next.plan()) * retiredSeconds + next.planningNanos() / 1e9;
      if (gain >= LEAST_GAIN * cost[0]
          && gain * Math.max(REPAY_SECONDS, 2 * retiredSeconds) >= price) {
        switchTo(next, "statistics");
      } else {
        chosen = chosen.repriced(files, served);
      }
    }
  }

  private ServedWorkload servedOf(Engine engine, List<LearnedQuery> learned) {
    return ServedWorkload.of(engine, learned, engine.statistics(), watch != null);
  }

  /** Takes statistics from the index, and from the upstream for what is not held yet. */
  private ServedWorkload measured(ServedWorkload served) {
    Set<String> metrics = served.metrics();
    Map<String, SourceStatistics> found =
        IndexStatistics.of(ingestion.live(), metrics, eventTime());
    if (watch != null) {
      List<String> unheld =
          List.copyOf(
              Sets.difference(metrics, Sets.union(found.keySet(), chosen.served().metrics())));
      try {
        found.putAll(new ServerStatistics(watch.upstream().server()).of(unheld, warning -> {}));
      } catch (InputException e) {
        log.accept("planning without the statistics of " + e.getMessage());
      }
    }
    return served.withStatistics(found);
  }

  private ChosenPlan select(ServedWorkload served, Consumer<Planning> reader) {
    return ChosenPlan.select(files, served, chosen.handover().stored(), true, eventTime(), reader);
  }

  private long eventTime() {
    return ingestion.newest().orElseGet(System::currentTimeMillis);
  }

  private void switchTo(ChosenPlan next, String cause) {
    long started = System.nanoTime();
    LiveWorkload live = next.start(options.limits());
    Statements prepared = new Statements(live, next.served().files());
    Optional.ofNullable(options.dataFolder())
        .flatMap(dir -> chosen.handover().stored().trimBy(next.plan(), dir))
        .ifPresent(log);
    ingestion.handOver(
        live,
        () -> {
          next.save(options.dataFolder());
          chosen = next;
          statements = prepared;
        });
    onSwitch.run();
    meters.planChanges.labelValues(cause).inc();
    log.accept(
        "the plan has changed (%s): %d queries, %d of them learned%s; it took %s"
            .formatted(
                cause,
                next.plan().queries().size(),
                next.served().learned().size(),
                next.handover().retires() ? ", beside the history of earlier plans" : "",
                Durations.format(
                    TimeUnit.NANOSECONDS.toMillis(
                        System.nanoTime() - started + next.planningNanos()))));
  }

  /** Returns what is asked, and the statistics of what that reads, as a workload file. */
  public String observed() {
    ServedWorkload served = chosen.served();
    List<LearnedQuery> queries = traffic.all(served.learned(), eventTime());
    Set<String> metrics = new HashSet<>();
    PromqlFrontend promql = new PromqlFrontend();
    for (LearnedQuery query : queries) {
      SamplesRead.of(promql.lower(query.text()))
          .spans()
          .keySet()
          .forEach(selector -> metrics.add(selector.metric()));
    }
    return WorkloadText.of(
        queries, IndexStatistics.of(ingestion.live(), metrics, eventTime()), statements.options());
  }
}
