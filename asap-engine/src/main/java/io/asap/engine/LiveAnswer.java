package io.asap.engine;

import io.asap.accuracy.Guarantee;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.runtime.Answer;
import java.util.Locale;
import org.apiguardian.api.API;

/** An answer of a {@link LiveWorkload}, and where it came from. */
@API(status = API.Status.STABLE)
public record LiveAnswer(
    Answer answer,
    Path path,
    @API(status = API.Status.INTERNAL) PlannedQuery query,
    @API(status = API.Status.INTERNAL) Plan plan) {
  public Guarantee guarantee() {
    return query.guarantee();
  }

  /** A way to answer a query. */
  public enum Path {
    /** It is a query of the workload. */
    PLAN,
    /** The states that the plan keeps were enough. */
    STATES,
    /** It was computed from retained raw rows. */
    RAW;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
