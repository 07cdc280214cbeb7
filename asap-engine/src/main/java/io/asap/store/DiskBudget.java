package io.asap.store;

import io.asap.runtime.dataflow.Dataflow;
import io.asap.workload.Deployment;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Holds a folder to its deployment's {@code disk}, by giving up the oldest history. */
final class DiskBudget {
  /** The log takes at most this share of the budget, and may lie on the disk twice. */
  private static final int LOG_SHARE = 16;

  /** The rest of their room is for chunks that wait to be deleted, and for rewriting files. */
  private static final double LIVE_SHARE = 0.75;

  private final Consumer<String> warn;
  private final Set<String> warned = new HashSet<>();

  DiskBudget(Consumer<String> warn) {
    this.warn = warn;
  }

  static double longestLog(Deployment deployment) {
    return deployment.diskBytes() / LOG_SHARE;
  }

  /**
   * Leaves room for two checkpoints and a log, and trims the sealed chunks to the rest.
   *
   * @param checkpointBytes the size of the last, or 0 until that is known
   * @param compression how much of the disk a byte of a chunk takes
   */
  void enforce(Dataflow dataflow, long checkpointBytes, double compression) {
    Deployment deployment = dataflow.plan().deployment();
    if (Double.isInfinite(deployment.diskBytes()) || checkpointBytes == 0) {
      return;
    }
    double room = deployment.diskBytes() - 2 * (checkpointBytes + longestLog(deployment));
    if (room <= 0) {
      // No loss of history would meet it.
      warnOnce("'disk' is too small even for the newest samples, and is not kept to; raise it", "");
      return;
    }
    dataflow.trimmer().trimTo((long) (LIVE_SHARE * room / compression));
    dataflow
        .trimmer()
        .givenUpThrough()
        .ifPresent(
            time ->
                warnOnce(
                    "the data folder has reached 'disk', so the oldest history is given up",
                    ", by now up to %s; raise it to keep more"
                        .formatted(Instant.ofEpochMilli(time))));
  }

  private void warnOnce(String message, String detail) {
    if (warned.add(message)) {
      warn.accept(message + detail);
    }
  }
}
