package io.asap.engine;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Range;
import io.asap.workload.Query;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apiguardian.api.API;

/**
 * What running a plan beside the baseline showed.
 *
 * @param period the times of the first and the last evaluation
 */
@API(status = API.Status.STABLE)
public record Verification(
    @API(status = API.Status.INTERNAL) Range<Long> period,
    @API(status = API.Status.INTERNAL) List<Check> checks,
    @API(status = API.Status.INTERNAL) Usage plan,
    @API(status = API.Status.INTERNAL) Usage baseline) {
  @API(status = API.Status.INTERNAL)
  public Verification {
    checks = ImmutableList.copyOf(checks);
  }

  public boolean passed() {
    return checks.stream().allMatch(Check::passed);
  }

  /**
   * What one plan used from the first evaluation to the last, ingestion included.
   *
   * @param peakBytes the most that the runtime was seen to hold
   */
  @API(status = API.Status.INTERNAL)
  public record Usage(Duration cpu, long peakBytes) {}

  /**
   * The answers of one query against the baseline's.
   *
   * @param rows how many rows the baseline returned in all
   * @param values how many approximate values were measured
   * @param worstError the largest error among them, in the metric of the query's target
   * @param misses how many of them were outside the target
   * @param allowedMisses how many the failure probability of the plan's guarantee explains
   * @param missingRows rows of the baseline that no row of the plan equals in its exact columns
   * @param extraRows rows of the plan that no row of the baseline equals in its exact columns
   * @param firstFault describes the first miss or unequal row
   * @param firstWarning the first warning or error that came with an answer
   */
  @API(status = API.Status.INTERNAL)
  public record Check(
      Query query,
      long evaluations,
      long rows,
      long values,
      double worstError,
      long misses,
      long allowedMisses,
      long missingRows,
      long extraRows,
      Optional<String> firstFault,
      Optional<String> firstWarning) {
    public boolean passed() {
      return missingRows == 0 && extraRows == 0 && misses <= allowedMisses;
    }
  }
}
