package io.asap.server.observe;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.math.LongMath;
import io.asap.accuracy.Target;
import io.asap.engine.PreparedQuery;
import io.asap.promql.PromqlFrontend;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.server.ingest.SamplesRead;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/**
 * The templates that are asked, in bounded memory. A flood of queries that are each asked once does
 * not push out those that recur, since Caffeine admits by frequency. Thread-safe.
 */
public final class Traffic {
  /** A query that nobody has asked for this long is forgotten. It outlasts a weekend. */
  static final long FORGOTTEN_MILLIS = Duration.ofDays(3).toMillis();

  /** What is asked further back than this is left to the upstream, unless a file asks for it. */
  private static final long LONGEST_MILLIS = Duration.ofDays(35).toMillis();

  private static final int MOST_BYTES = 16 << 20;
  private static final int BYTES_PER_TEMPLATE = 1000;
  private static final int MOST_LEARNED = 2000;

  /** A ruler or a graph that is only this far behind is asking for the present. */
  private static final long PRESENT_MILLIS = 300_000;

  private static final long HALF_LIFE_NANOS = TimeUnit.MINUTES.toNanos(10);

  /**
   * One look at last week says nothing of the panel that is refreshed all day, so they are apart.
   */
  private record Key(
      HashCode structure, Target target, List<LabelMatcher> names, int historyBits) {}

  private final Cache<Key, Template> templates =
      Caffeine.newBuilder()
          .maximumWeight(MOST_BYTES)
          .<Key, Template>weigher(
              (key, template) -> BYTES_PER_TEMPLATE + 4 * template.text.length())
          .executor(Runnable::run)
          .build();
  private final LongAdder totalNanos = new LongAdder();
  private volatile long newsNanos = System.nanoTime();
  private volatile boolean hasNews;

  /** How a request was served. */
  public enum Service {
    /** By a query of the files, or in a way that no plan would change. */
    DECLARED,
    /** Here, though the files do not have it. */
    UNDECLARED,
    /** Not here, because the plan does not hold what it reads. */
    UNSERVED
  }

  /**
   * A request, as far as planning cares.
   *
   * @param stepMillis 0 for an instant query
   * @param newest the time of the newest sample held, if there is one
   */
  public record Request(
      String text,
      PreparedQuery.Identity identity,
      long start,
      long end,
      long stepMillis,
      OptionalLong newest) {
    /** Returns how far before the present its first step lies. */
    public long historyMillis() {
      long behind = newest.orElse(end) - end;
      long reach = end - start + (behind > Math.max(PRESENT_MILLIS, 2 * stepMillis) ? behind : 0);
      long unit = Math.max(stepMillis, 60_000);
      return LongMath.divide(reach, unit, RoundingMode.CEILING) * unit;
    }
  }

  private final class Template {
    final String key;
    final String text;
    final List<LabelMatcher> matchers;
    final Target target;
    final Set<String> parameters = new TreeSet<>();
    int occasions;
    long end = Long.MIN_VALUE;
    long occasionNanos;
    long everyMillis = 60_000;
    long historyMillis;
    long askedAt;
    Service worst = Service.DECLARED;
    double costNanos;
    long costAt = System.nanoTime();

    Template(Key key, Request request) {
      this.key =
          Hashing.murmur3_128()
              .hashUnencodedChars(List.of(key.structure, key.target, key.names).toString())
              .toString();
      this.text = request.text;
      this.matchers = request.identity.matchers();
      this.target = key.target;
    }

    synchronized void add(Request request, Service service, long nanos) {
      long now = System.nanoTime();
      boolean changed = service.compareTo(worst) > 0 || request.historyMillis() > historyMillis;
      List<LabelMatcher> asked = request.identity.matchers();
      for (int i = 0; i < asked.size(); i++) {
        changed |= !asked.get(i).equals(matchers.get(i)) && parameters.add(asked.get(i).name());
      }
      // The panels of one refresh may repeat a template, which does not show that it recurs.
      if (request.end != end || now - occasionNanos > TimeUnit.SECONDS.toNanos(1)) {
        if (request.stepMillis > 0) {
          everyMillis = request.stepMillis;
        } else if (occasions > 0 && request.end - end >= 1000) {
          everyMillis = Math.min(3_600_000, (request.end - end + 500) / 1000 * 1000);
        }
        changed |= ++occasions == 2;
        occasionNanos = now;
        end = request.end;
      }
      historyMillis = Math.max(historyMillis, request.historyMillis());
      worst = Comparators.max(worst, service);
      askedAt = request.newest.orElseGet(System::currentTimeMillis);
      costNanos = cost() + nanos;
      costAt = now;
      if (changed && occasions >= 2 && worst != Service.DECLARED) {
        newsNanos = now;
        hasNews = true;
      }
    }

    synchronized double cost() {
      return costNanos * Math.pow(0.5, (double) (System.nanoTime() - costAt) / HALF_LIFE_NANOS);
    }

    synchronized Seen seen() {
      LearnedQuery query =
          new LearnedQuery(
              key,
              text,
              ImmutableSortedSet.copyOf(parameters),
              everyMillis,
              historyMillis,
              target.metric(),
              target.error(),
              target.failureProbability(),
              target.exactMembership(),
              askedAt);
      return new Seen(query, occasions >= 2, worst, cost());
    }
  }

  private record Seen(LearnedQuery query, boolean recurs, Service worst, double cost) {}

  /** Notes a request, and how long its answer took. */
  public void observe(Request request, Service service, long nanos) {
    totalNanos.add(nanos);
    long history = request.historyMillis();
    if (history <= LONGEST_MILLIS) {
      List<LabelMatcher> names = new ArrayList<>(0);
      for (LabelMatcher matcher : request.identity.matchers()) {
        if (matcher.name().equals(Labels.NAME)) {
          names.add(matcher);
        }
      }
      Key key =
          new Key(
              request.identity.structure(),
              request.identity.target(),
              names,
              Long.numberOfLeadingZeros(history / PRESENT_MILLIS));
      templates.get(key, unused -> new Template(key, request)).add(request, service, nanos);
    }
  }

  /** Returns how long all answers so far have taken. */
  public long totalNanos() {
    return totalNanos.sum();
  }

  /** Returns for how long no template has come to recur, if one has since the last proposal. */
  public Optional<Duration> quietSinceNews() {
    return hasNews
        ? Optional.of(Duration.ofNanos(System.nanoTime() - newsNanos))
        : Optional.empty();
  }

  /**
   * The queries to plan beside the files.
   *
   * @param pays whether the new among them cannot be answered now, or take a fifth of the time
   * @param forgets whether some are left out because nobody asks them any more
   */
  public record Proposal(List<LearnedQuery> queries, boolean pays, boolean forgets) {}

  /** Returns what to plan in the place of the queries that were learned before. */
  public Proposal propose(List<LearnedQuery> learned, Set<String> declined, long eventTime) {
    hasNews = false;
    Map<String, LearnedQuery> known = Maps.uniqueIndex(learned, LearnedQuery::key);
    List<Seen> all = seen(eventTime);
    Map<String, LearnedQuery> asked = new LinkedHashMap<>();
    Set<String> unserved = new HashSet<>();
    Map<String, Double> costs = new HashMap<>();
    for (Seen seen : all) {
      String key = seen.query.key();
      boolean isKnown =
          known.containsKey(key)
              && requireNonNull(known.get(key)).historyMillis() >= seen.query.historyMillis();
      if (isKnown || (seen.recurs && seen.worst != Service.DECLARED && !declined.contains(key))) {
        asked.merge(key, seen.query, LearnedQuery::with);
        costs.merge(key, seen.cost, Double::sum);
        if (seen.worst == Service.UNSERVED) {
          unserved.add(key);
        }
      }
    }

    List<LearnedQuery> next = new ArrayList<>();
    double newCost = 0;
    boolean needed = false;
    boolean forgets = false;
    for (LearnedQuery query : learned) {
      LearnedQuery now = asked.remove(query.key());
      if (now == null) {
        forgets |= query.askedAt() < eventTime - FORGOTTEN_MILLIS;
        if (query.askedAt() >= eventTime - FORGOTTEN_MILLIS) {
          next.add(query);
        }
        continue;
      }
      // The first request since a start may be of another binding than the one that is planned.
      boolean rebound = !now.text().equals(query.text()) && unserved.contains(query.key());
      Set<String> parameters =
          Sets.union(now.parameters(), rebound ? differing(query, now) : Set.of());
      now = now.as(query.text(), parameters, now.askedAt());
      next.add(query.with(now));
      if (!query.serves(now)) {
        newCost += costs.getOrDefault(query.key(), 0.0);
        needed |= unserved.contains(query.key());
      }
    }
    for (LearnedQuery query :
        Iterables.limit(asked.values(), Math.max(0, MOST_LEARNED - next.size()))) {
      next.add(query);
      newCost += costs.getOrDefault(query.key(), 0.0);
      needed |= unserved.contains(query.key());
    }
    double total = all.stream().filter(Seen::recurs).mapToDouble(Seen::cost).sum();
    return new Proposal(next, needed || (newCost > 0 && newCost >= total / 5), forgets);
  }

  /** Returns the labels whose matchers differ between two requests of one template. */
  private static Set<String> differing(LearnedQuery one, LearnedQuery other) {
    return Sets.symmetricDifference(matchersOf(one), matchersOf(other)).stream()
        .map(LabelMatcher::name)
        .collect(toImmutableSet());
  }

  private static Set<LabelMatcher> matchersOf(LearnedQuery query) {
    return SamplesRead.of(new PromqlFrontend().lower(query.text())).spans().keySet().stream()
        .flatMap(selector -> selector.matchers().stream())
        .collect(toImmutableSet());
  }

  /** Returns the templates that are still asked, the costliest first. */
  private List<Seen> seen(long eventTime) {
    templates
        .asMap()
        .values()
        .removeIf(each -> each.seen().query.askedAt() < eventTime - FORGOTTEN_MILLIS);
    return templates.asMap().values().stream()
        .map(Template::seen)
        .sorted(Comparator.comparingDouble(Seen::cost).reversed())
        .toList();
  }

  /** Returns every template that is asked or was learned, whether the files have it or not. */
  public List<LearnedQuery> all(List<LearnedQuery> learned, long eventTime) {
    Map<String, LearnedQuery> all = new TreeMap<>(Maps.uniqueIndex(learned, LearnedQuery::key));
    seen(eventTime).forEach(seen -> all.merge(seen.query.key(), seen.query, LearnedQuery::with));
    return List.copyOf(all.values());
  }
}
