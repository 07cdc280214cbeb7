package io.asap.cost;

import io.asap.function.BucketGrids;
import io.asap.rel.Bucketing;
import io.asap.rel.Members;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.time.Slice;
import io.asap.time.Span;
import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * The part of a chain that a merge of windows reads.
 *
 * @param bucketSeconds how much of it one merged state holds, which is all unless it has buckets
 */
record MergedRange(SummaryTumblingWindowChain chain, double seconds, double bucketSeconds) {
  /** Returns null if the merge is of other states than windows. */
  static @Nullable MergedRange of(SummaryMerge merge) {
    Slice slice = merge.slice();
    if (slice == null
        || !(Members.definition(merge.getInput(0)) instanceof SummaryTumblingWindowChain chain)) {
      return null;
    }
    double seconds = SizeEstimator.seconds(slice);
    Bucketing buckets = merge.buckets();
    int time = chain.getRowType().getFieldCount() - 1;
    double bucket = seconds;
    for (RexNode key : buckets == null ? List.<RexNode>of() : buckets.keys()) {
      bucket = Math.min(bucket, BucketGrids.lengthMillis(key, time).orElse(Span.FOREVER) / 1000.0);
    }
    return new MergedRange(chain, seconds, bucket);
  }

  /** Returns how many of the chain's windows some seconds are. */
  double windowsIn(double seconds) {
    return seconds / SizeEstimator.seconds(chain);
  }

  double windows() {
    return Math.max(1, windowsIn(seconds));
  }
}
