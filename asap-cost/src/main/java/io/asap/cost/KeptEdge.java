package io.asap.cost;

import io.asap.memo.Demands;
import io.asap.rel.Members;
import io.asap.rel.TimeRange;
import io.asap.time.Grid;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.trait.Traits;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * An edge whose states are mostly kept from the evaluation before, in a merge for each of some
 * strides.
 */
record KeptEdge(TimeRange range, List<Grid> strides, double intervalMillis) {
  /** Returns null unless some rows are such an edge when they are read with some traits. */
  static @Nullable KeptEdge of(RelNode rows, Traits traits) {
    TimeRange range = Members.find(rows, TimeRange.class).orElse(null);
    Schedule schedule = traits.schedule();
    if (range == null || schedule == null) {
      return null;
    }
    List<Grid> strides = Demands.strides(range.slice(), schedule);
    return strides.isEmpty() || Demands.archiveOf(range).isEmpty()
        ? null
        : new KeptEdge(range, strides, (double) schedule.intervalMillis());
  }

  /**
   * Returns how many seconds of rows an evaluation reads on average. A tail reads the new ones. A
   * head reads half of its narrowest stride, and to make a merge anew, half of the next wider one.
   */
  double secondsRead() {
    double millis =
        range.slice().part() == Slice.Part.TAIL
            ? intervalMillis
            : Util.last(strides).widthMillis() / 2.0
                + strides.size() * intervalMillis * (Demands.STRIDE_FAN_OUT - 1) / 2;
    return millis / 1000;
  }

  /** Returns how often an evaluation merges those rows' states with a kept merge. */
  double merges() {
    return 1
        + strides.stream().skip(1).mapToDouble(each -> intervalMillis / each.widthMillis()).sum();
  }
}
