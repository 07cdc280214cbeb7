package io.asap.rel;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import io.asap.function.BucketGrids;
import io.asap.time.Grid;
import java.util.List;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;

/**
 * The keys of a merge that groups a chain's windows by time. Each is an expression over the chain's
 * row: one of its keys, or a bucket of its last column. That column stands for any time in the
 * window, since the bucket is the same for all.
 *
 * @param names those of the keys
 * @param boundaryKey the chain's key that says whether a state has just the rows at the very end of
 *     its window, which then belong to the next bucket; or -1 if windows end where buckets do
 */
public record Bucketing(List<RexNode> keys, List<String> names, int boundaryKey) {
  public Bucketing {
    keys = ImmutableList.copyOf(keys);
    names = ImmutableList.copyOf(names);
  }

  /** Checks that no window of a chain has rows of two buckets in one state. */
  void check(WindowChain chain) {
    int time = chain.getRowType().getFieldCount() - 1;
    Grid grid =
        new Grid(
            chain.grid().widthMillis(), chain.grid().phaseMillis() - (boundaryKey < 0 ? 0 : 1));
    for (RexNode key : keys) {
      checkArgument(
          key instanceof RexInputRef column
              ? column.getIndex() < time - 1
              : BucketGrids.of(key, time).filter(grid::refines).isPresent(),
          "%s is neither a key of the chain nor made of its windows of %s",
          key,
          chain.grid());
    }
  }
}
