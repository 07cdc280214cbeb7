package io.asap.engine;

import io.asap.runtime.Membership;
import io.asap.runtime.ScoreErrors;
import io.asap.workload.Query;
import java.util.List;
import java.util.Optional;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * The answer of one query at one time.
 *
 * @param rows in Calcite's internal form, with the columns of the query's algebra
 * @param membership whether a top-k in it is known to have the right items
 * @param error why the query has no answer on this data, if it has none
 */
@API(status = API.Status.STABLE)
public record Evaluation(
    Query query,
    long time,
    List<@Nullable Object[]> rows,
    List<String> warnings,
    @API(status = API.Status.INTERNAL) Membership membership,
    @API(status = API.Status.INTERNAL) ScoreErrors scoreErrors,
    Optional<String> error) {
  static Evaluation failure(Query query, long time, String reason) {
    return new Evaluation(
        query, time, List.of(), List.of(), Membership.EXACT, ScoreErrors.NONE, Optional.of(reason));
  }

  /** Returns this evaluation with other columns. */
  @API(status = API.Status.INTERNAL)
  public Evaluation as(Query query, List<Object[]> rows) {
    return new Evaluation(query, time, rows, warnings, membership, scoreErrors, error);
  }
}
