package io.asap.server.observe;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.load.DeclaredQuery;
import io.asap.load.Provenance;
import io.asap.load.Settings;
import java.util.Set;

/**
 * A query as it was seen to be asked.
 *
 * @param key equal for the requests of one template
 * @param parameters the labels whose matchers differed from one request to another
 * @param askedAt the event time of its last request
 */
public record LearnedQuery(
    String key,
    String text,
    Set<String> parameters,
    long everyMillis,
    long historyMillis,
    ErrorMetric metric,
    double error,
    double failureProbability,
    boolean exactMembership,
    long askedAt) {
  public String name() {
    return "asked_" + key.substring(0, 12);
  }

  Target target() {
    return new Target(metric, error, failureProbability, exactMembership);
  }

  /** Returns whether a plan for it serves another of its template. */
  boolean serves(LearnedQuery other) {
    return historyMillis >= other.historyMillis && parameters.containsAll(other.parameters);
  }

  /** Returns one that serves the requests of both. */
  LearnedQuery with(LearnedQuery other) {
    LearnedQuery longer = historyMillis >= other.historyMillis ? this : other;
    return longer.as(
        text, Sets.union(parameters, other.parameters), Math.max(askedAt, other.askedAt));
  }

  public LearnedQuery askedAt(long time) {
    return as(text, parameters, time);
  }

  LearnedQuery as(String spelling, Set<String> labels, long time) {
    return new LearnedQuery(
        key,
        spelling,
        ImmutableSortedSet.copyOf(labels),
        everyMillis,
        historyMillis,
        metric,
        error,
        failureProbability,
        exactMembership,
        time);
  }

  public DeclaredQuery declared() {
    Settings settings = new Settings(everyMillis, null, null, historyMillis, true, target(), null);
    return DeclaredQuery.promql(
        name(), "a request", text, settings, Settings.NONE, Provenance.NONE.varying(parameters));
  }
}
