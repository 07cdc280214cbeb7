package io.asap.runtime;

import org.apiguardian.api.API;

/**
 * What became of the rows of one call. Rows of a table that the plan does not read are in no count.
 *
 * @param taken rows that later evaluations see
 * @param duplicates samples that repeat the time and value of an earlier one
 * @param conflicts samples that repeat the time of an earlier one with another value; the first
 *     stays
 * @param tooLate rows whose time is no longer held, or too far behind the newest of their series
 */
@API(status = API.Status.STABLE)
public record Ingested(int taken, int duplicates, int conflicts, int tooLate) {
  @API(status = API.Status.INTERNAL)
  public static final Ingested IGNORED = new Ingested(0, 0, 0, 0);

  @API(status = API.Status.INTERNAL)
  public static final Ingested TAKEN = new Ingested(1, 0, 0, 0);

  @API(status = API.Status.INTERNAL)
  public static final Ingested DUPLICATE = new Ingested(0, 1, 0, 0);

  @API(status = API.Status.INTERNAL)
  public static final Ingested CONFLICT = new Ingested(0, 0, 1, 0);

  @API(status = API.Status.INTERNAL)
  public static final Ingested TOO_LATE = new Ingested(0, 0, 0, 1);

  /** Returns the counts of two calls together. */
  @API(status = API.Status.INTERNAL)
  public Ingested plus(Ingested other) {
    return equals(IGNORED)
        ? other
        : new Ingested(
            taken + other.taken,
            duplicates + other.duplicates,
            conflicts + other.conflicts,
            tooLate + other.tooLate);
  }
}
