package io.asap.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import com.google.common.hash.HashCode;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Target;
import io.asap.function.EvaluationException;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.runtime.UnavailableException;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.dataflow.AttachedQuery;
import io.asap.runtime.execution.QueryLimits;
import io.asap.runtime.execution.RangeAnswer;
import io.asap.series.LabelMatcher;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apiguardian.api.API;

/**
 * A query against a {@link LiveWorkload}, with its ways to be answered, best first. Thread-safe.
 */
@API(status = API.Status.STABLE)
public final class PreparedQuery {
  /** Each is made when it is first needed. */
  private final List<Supplier<Optional<Way>>> ways = new ArrayList<>();

  private final List<Way> made = new CopyOnWriteArrayList<>();
  private final DataContext data;
  private final Identity identity;

  /**
   * What a query was recognised as.
   *
   * @param structure equal for queries that differ only in the operators and texts of their
   *     matchers
   * @param matchers in the same order for queries of one structure
   * @param planned the queries of the plan of which it is a binding or a view
   */
  @API(status = API.Status.INTERNAL)
  public record Identity(
      HashCode structure, List<LabelMatcher> matchers, Target target, List<Query> planned) {}

  record Way(
      LiveAnswer.Path path,
      AttachedQuery operators,
      Guarantee guarantee,
      Supplier<Plan> plan,
      Supplier<PlannedQuery> query) {}

  /**
   * The answer at some steps.
   *
   * @param path the dearest that any step took
   */
  @API(status = API.Status.INTERNAL)
  public record Range(RangeAnswer answer, LiveAnswer.Path path, Set<Guarantee> guarantees) {}

  private record Taken(Way way, RangeAnswer answer) {}

  PreparedQuery(List<Supplier<Optional<Way>>> ways, DataContext data, Identity identity) {
    this.data = data;
    this.identity = identity;
    for (Supplier<Optional<Way>> way : ways) {
      this.ways.add(
          Suppliers.memoize(
              () -> {
                Optional<Way> found = way.get();
                found.ifPresent(made::add);
                return found;
              }));
    }
  }

  /**
   * Answers the query in the first way that has all the data for a time.
   *
   * @throws UnavailableException if none has
   */
  public LiveAnswer evaluate(long time) {
    Taken taken = inOneWay(Steps.at(time), QueryLimits.NONE);
    return new LiveAnswer(
        taken.answer.first(), taken.way.path, taken.way.query.get(), taken.way.plan.get());
  }

  /**
   * Answers the query at some steps. If no way has the data for all of them, each part of the range
   * takes its own.
   *
   * @throws UnavailableException if none has the data for some step
   * @throws java.util.concurrent.CancellationException at the deadline
   */
  @API(status = API.Status.INTERNAL)
  public Range evaluate(Steps steps, QueryLimits limits) {
    try {
      Taken taken = inOneWay(steps, limits);
      return new Range(taken.answer, taken.way.path, Set.of(taken.way.guarantee));
    } catch (UnavailableException e) {
      if (steps.count() == 1) {
        throw e;
      }
      int half = steps.count() / 2;
      Range older = evaluate(steps.slice(0, half), limits);
      Range newer = evaluate(steps.slice(half, steps.count() - half), limits);
      return new Range(
          older.answer.then(newer.answer, limits),
          Comparators.max(older.path, newer.path),
          Sets.union(older.guarantees, newer.guarantees).immutableCopy());
    }
  }

  private Taken inOneWay(Steps steps, QueryLimits limits) {
    RuntimeException refusal = null;
    for (Supplier<Optional<Way>> candidate : ways) {
      limits.checkDeadline();
      Way way = candidate.get().orElse(null);
      if (way != null) {
        try {
          return new Taken(way, way.operators.evaluate(steps, data, limits));
        } catch (UnavailableException e) {
          refusal = refusal instanceof EvaluationException ? refusal : e;
        } catch (EvaluationException e) {
          if (!e.isOverLimit()) {
            throw e;
          }
          // What the plan keeps for all bindings may be far larger than what this one needs.
          refusal = e;
        }
      }
    }
    throw requireNonNull(refusal, "raw rows are always a way");
  }

  /** Returns about how many bytes it holds beside the plan. */
  @API(status = API.Status.INTERNAL)
  public long bytes() {
    long bytes = 0;
    for (Way way : made) {
      bytes += way.operators.bytes();
    }
    return bytes;
  }

  @API(status = API.Status.INTERNAL)
  public Identity identity() {
    return identity;
  }
}
