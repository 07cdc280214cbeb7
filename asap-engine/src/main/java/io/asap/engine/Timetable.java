package io.asap.engine;

import com.google.common.collect.Range;
import io.asap.data.Dataset;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.time.Schedule;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** The times within a period at which queries are due, in order. */
final class Timetable {
  private final List<Query> queries;
  private final Range<Long> recurring;
  private final List<Long> singles;

  /**
   * Lays out a period. Where it is open, recurring queries keep to the times of the data; a single
   * evaluation is made wherever it falls.
   */
  Timetable(Plan plan, Range<Long> period, Dataset data) {
    queries = plan.queries().stream().map(PlannedQuery::query).toList();
    Optional<Range<Long>> times = data.times();
    if (times.isEmpty()
        && !(period.hasLowerBound() && period.hasUpperBound())
        && !queries.stream().allMatch(query -> query.schedule().isOnce())) {
      throw new InputException(
          "there are no rows with a time to replay; declare 'data' with a 'time' column, or give the"
              + " first and last time to evaluate");
    }
    long from =
        period.hasLowerBound()
            ? period.lowerEndpoint()
            : times.map(Range::lowerEndpoint).orElse(0L);
    long to =
        period.hasUpperBound()
            ? period.upperEndpoint()
            : times.map(Range::upperEndpoint).orElse(0L);
    recurring = Range.closedOpen(from, Math.max(from, to + 1));
    singles =
        queries.stream()
            .map(Query::schedule)
            .filter(Schedule::isOnce)
            .map(Schedule::phaseMillis)
            .filter(period)
            .toList();
    if (times().findFirst().isEmpty()) {
      throw new InputException(
          "no query is due from %s to %s; choose a longer period, or change 'every', 'phase' or 'at'"
              .formatted(Instant.ofEpochMilli(from), Instant.ofEpochMilli(to)));
    }
  }

  LongStream times() {
    return LongStream.iterate(after(Long.MIN_VALUE), time -> time != Long.MAX_VALUE, this::after);
  }

  List<Query> dueAt(long time) {
    return queries.stream()
        .filter(
            query ->
                query.schedule().isOnce()
                    ? query.schedule().phaseMillis() == time && singles.contains(time)
                    : recurring.contains(time) && query.schedule().grid().isBoundary(time))
        .toList();
  }

  private long after(long time) {
    long next =
        singles.stream().filter(single -> single > time).min(Long::compare).orElse(Long.MAX_VALUE);
    for (Query query : queries) {
      if (!query.schedule().isOnce()) {
        long due = query.schedule().grid().ceiling(Math.max(time + 1, recurring.lowerEndpoint()));
        next = recurring.contains(due) ? Math.min(next, due) : next;
      }
    }
    return next;
  }
}
