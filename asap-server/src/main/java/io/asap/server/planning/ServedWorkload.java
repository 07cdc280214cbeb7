package io.asap.server.planning;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Maps;
import io.asap.cost.SourceStatistics;
import io.asap.cost.Statistics;
import io.asap.engine.Engine;
import io.asap.plan.Planner;
import io.asap.series.SeriesSelector;
import io.asap.server.ingest.SamplesRead;
import io.asap.server.observe.LearnedQuery;
import io.asap.server.upstream.Follower;
import io.asap.store.FolderNotes;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * All that a server plans for: its files, the queries that it has learned, and their statistics.
 */
public record ServedWorkload(
    Engine files, List<LearnedQuery> learned, Statistics statistics, Workload workload) {
  private static final String LEARNED = "learned.json";

  /** Returns the queries that a data folder has learned. */
  public static List<LearnedQuery> learnedIn(Path dir) {
    return FolderNotes.read(dir, LEARNED, LearnedQuery[].class).map(List::of).orElse(List.of());
  }

  /**
   * Puts them together. A learned query that cannot be planned, or is in the files, is left out.
   */
  public static ServedWorkload of(
      Engine files, List<LearnedQuery> learned, Statistics statistics, boolean hasUpstream) {
    Workload declared = files.workload();
    Set<String> taken = declared.queries().stream().map(Query::name).collect(toImmutableSet());
    List<Query> further =
        learned.isEmpty()
            ? List.of()
            : files.lower(
                learned.stream()
                    .filter(query -> !taken.contains(query.name()))
                    .map(LearnedQuery::declared)
                    .toList());
    Set<String> names = further.stream().map(Query::name).collect(toImmutableSet());
    Stream<Query> queries = Stream.concat(declared.queries().stream(), further.stream());
    Deployment deployment = declared.deployment();
    if (hasUpstream) {
      queries = queries.map(ServedWorkload::refillable);
      deployment =
          deployment.withLatenessMillis(
              Math.max(deployment.latenessMillis(), Follower.LATENESS_MILLIS));
    }
    return new ServedWorkload(
        files,
        learned.stream().filter(query -> names.contains(query.name())).toList(),
        statistics,
        new Workload(queries.toList(), deployment, declared.evidence()));
  }

  /**
   * A graph on a fixed grid may keep just its results, and those cannot be computed again when a
   * gap is filled. One that is asked at any time keeps their inputs.
   */
  private static Query refillable(Query query) {
    Schedule schedule = query.schedule();
    return schedule.historyMillis() == 0 || schedule.anyTime()
        ? query
        : new Query(
            query.name(),
            query.text(),
            query.rel(),
            schedule.withAnyTime(true),
            query.target(),
            query.varying());
  }

  Planner planner() {
    return files.plannerOf(statistics);
  }

  /** Returns the metrics that it reads. */
  Set<String> metrics() {
    return workload.queries().stream()
        .flatMap(query -> SamplesRead.of(query.rel()).spans().keySet().stream())
        .map(SeriesSelector::metric)
        .collect(toImmutableSet());
  }

  ServedWorkload withStatistics(Map<String, SourceStatistics> measured) {
    Map<String, SourceStatistics> all = new HashMap<>(statistics.sources());
    all.putAll(measured);
    return new ServedWorkload(files, learned, new Statistics(all), workload);
  }

  /** Returns it with the same queries, as they were last seen to be asked. */
  ServedWorkload askedAs(List<LearnedQuery> seen) {
    Map<String, LearnedQuery> byKey = Maps.uniqueIndex(seen, LearnedQuery::key);
    return new ServedWorkload(
        files,
        learned.stream()
            .map(query -> query.askedAt(byKey.getOrDefault(query.key(), query).askedAt()))
            .toList(),
        statistics,
        workload);
  }

  void saveLearned(Path dir) {
    if (!learned.equals(learnedIn(dir))) {
      FolderNotes.write(dir, LEARNED, learned);
    }
  }
}
