package io.asap.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.runtime.Answer;
import io.asap.runtime.UnavailableException;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.apiguardian.api.API;

/**
 * A query against a {@link LiveWorkload}, with its ways to be answered, best first. Thread-safe.
 */
@API(status = API.Status.STABLE)
public final class PreparedQuery {
  private final LiveWorkload live;

  /** Each is planned when it is first needed. */
  private final List<Supplier<Optional<Way>>> ways;

  record Way(
      LiveAnswer.Path path, Plan plan, PlannedQuery query, LongFunction<Answer> evaluation) {}

  PreparedQuery(LiveWorkload live, List<Supplier<Optional<Way>>> ways) {
    this.live = live;
    this.ways =
        ways.stream().<Supplier<Optional<Way>>>map(way -> Suppliers.memoize(way::get)).toList();
  }

  /**
   * Answers the query in the first way that has all the data for a time.
   *
   * @throws UnavailableException if none has
   */
  public LiveAnswer evaluate(long time) {
    UnavailableException refusal = null;
    for (Supplier<Optional<Way>> planned : ways) {
      Way way = planned.get().orElse(null);
      if (way != null) {
        try {
          Answer answer = live.write(runtime -> way.evaluation.apply(time));
          return new LiveAnswer(answer, way.path, way.query, way.plan);
        } catch (UnavailableException e) {
          refusal = e;
        }
      }
    }
    throw requireNonNull(refusal, "raw rows are always a way");
  }
}
