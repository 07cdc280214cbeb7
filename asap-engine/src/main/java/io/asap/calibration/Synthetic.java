package io.asap.calibration;

import io.asap.cost.SourceStatistics;
import io.asap.runtime.PlanRuntime;
import io.asap.workload.EventTable;
import java.util.function.Consumer;
import org.apache.calcite.rel.RelNode;

/** Made-up data that is the same on every run, and whose statistics are known. */
public sealed interface Synthetic permits SyntheticMetric, SyntheticTable {
  /** The rows of one time. */
  record Batch(int rows, Consumer<PlanRuntime> addTo) {}

  /** Makes the batches of consecutive times. */
  @FunctionalInterface
  interface Stream {
    Batch next(long time);
  }

  EventTable table();

  SourceStatistics statistics();

  /** Returns the time between two batches. */
  long periodMillis();

  Stream start();

  RelNode lower(String query);
}
