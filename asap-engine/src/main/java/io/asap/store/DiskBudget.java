package io.asap.store;

import io.asap.runtime.dataflow.Dataflow;
import io.asap.workload.Deployment;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Holds a folder to its deployment's {@code disk}, by giving up the oldest history. */
final class DiskBudget {
  /** The log takes at most this share of the budget, and may lie on the disk twice. */
  private static final int LOG_SHARE = 16;

  /** The rest of their room is for chunks that wait to be deleted, and for rewriting files. */
  private static final double LIVE_SHARE = 0.75;

  /** With a smaller share of the budget for chunks, keeping to it would cost nearly all history. */
  private static final double LEAST_ROOM_SHARE = 0.25;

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
    if (room < LEAST_ROOM_SHARE * deployment.diskBytes()) {
      warnOnce("'disk' is too small even for the newest samples, and is not kept to; raise it", "");
      return;
    }
    dataflow.trimmer().trimTo((long) (LIVE_SHARE * room / compression));
    report(dataflow);
  }

  /** Says what a budget will cost a folder of some size, if it is likely to cost anything. */
  static Optional<String> forecast(Deployment deployment, long folderBytes) {
    double kept = LIVE_SHARE * (deployment.diskBytes() - 2 * longestLog(deployment));
    return folderBytes <= kept
        ? Optional.empty()
        : Optional.of(
            ("the data folder takes %d KiB, and the lower 'disk' leaves history at most %d KiB;"
                    + " from the next checkpoint on, the oldest that does not fit is deleted for good")
                .formatted(folderBytes >> 10, (long) kept >> 10));
  }

  /** Says once that history has been given up, if any has. */
  void report(Dataflow dataflow) {
    dataflow
        .trimmer()
        .givenUpThrough()
        .ifPresent(
            time ->
                warnOnce(
                    "the data folder has reached 'disk', so the oldest history is given up",
                    ", by now up to %s and further as the folder grows; raise it to keep more"
                        .formatted(Instant.ofEpochMilli(time))));
  }

  private void warnOnce(String message, String detail) {
    if (warned.add(message)) {
      warn.accept(message + detail);
    }
  }
}
