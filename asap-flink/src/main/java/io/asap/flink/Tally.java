package io.asap.flink;

import java.util.function.LongConsumer;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.Counter;

/** A count that shows both as a metric and as an accumulator of the job. */
enum Tally {
  LATE_EVENTS("lateEvents"),
  BYTES_TO_SHARDS("bytesToShards"),
  BYTES_TO_FINISHERS("bytesToFinishers");

  private final String label;

  Tally(String label) {
    this.label = label;
  }

  /** Returns what adds to the count. */
  LongConsumer open(RuntimeContext context) {
    LongCounter accumulator = context.getLongCounter(label);
    Counter metric = context.getMetricGroup().counter(label);
    return count -> {
      accumulator.add(count);
      metric.inc(count);
    };
  }
}
