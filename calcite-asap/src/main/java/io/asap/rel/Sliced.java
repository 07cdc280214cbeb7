package io.asap.rel;

import io.asap.time.Slice;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/** An operator that may select times relative to the evaluation. */
public interface Sliced extends RelNode {
  /** Returns the times selected, or null if this operator takes its inputs whole. */
  @Nullable Slice slice();
}
