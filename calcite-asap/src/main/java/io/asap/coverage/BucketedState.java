package io.asap.coverage;

import io.asap.family.Family;
import io.asap.function.BucketGrids;
import io.asap.function.TimeBuckets;
import io.asap.rel.Bucketing;
import io.asap.rel.SummaryMerge;
import io.asap.time.Grid;
import io.asap.time.Slice;
import io.asap.trait.Windowed;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;

/**
 * A state some of whose keys are buckets of event time.
 *
 * @param timeKeys those keys
 * @param grid the widest windows that each lie within one bucket of them all
 */
public record BucketedState(Coverage state, List<RexNode> timeKeys, Grid grid) {
  /** Returns the buckets of a state, if it has some and is built from an event table. */
  public static Optional<BucketedState> of(Coverage state) {
    if (state.table().isEmpty() || state.family().merging() == Family.Merging.ORDERED) {
      return Optional.empty();
    }
    Map<RexNode, Grid> grids = new LinkedHashMap<>();
    int time = timeOf(state).getIndex();
    state.keys().forEach(key -> BucketGrids.of(key, time).ifPresent(grid -> grids.put(key, grid)));
    return grids.values().stream()
        .reduce(Grid::common)
        .filter(grid -> grid.widthMillis() > 1)
        .map(grid -> new BucketedState(state, List.copyOf(grids.keySet()), grid));
  }

  private static RexInputRef timeOf(Coverage state) {
    return RexInputRef.of(state.table().orElseThrow().timeColumn(), state.base().getRowType());
  }

  /** Returns what a chain holds once its windows are grouped. */
  static Coverage ofChain(Coverage chain, Bucketing buckets) {
    RexNode time = timeOf(chain);
    // No key reads the column of states.
    List<RexNode> columns = Expressions.concat(chain.keys(), List.of(time, time));
    return chain.withKeys(
        buckets.keys().stream().map(key -> Expressions.inline(key, columns)).toList());
  }

  /** Returns the keys that are no buckets. */
  public List<RexNode> otherKeys() {
    return state.keys().stream().filter(key -> !timeKeys.contains(key)).toList();
  }

  /**
   * Returns the states of a slice as a merge of windows.
   *
   * @param windows a grid that refines the buckets', or whose windows end one instant later than
   *     such a grid's. The rows at that instant then get states of their own.
   * @param layout gives the chain its traits
   */
  public SummaryMerge merge(Grid windows, Slice slice, Function<Windowed, RelNode> layout) {
    RexInputRef time = timeOf(state);
    RexNode isBoundary = isBoundary(windows);
    List<RexNode> kept =
        windows.refines(grid)
            ? otherKeys()
            : Expressions.inCanonicalOrder(Expressions.concat(otherKeys(), List.of(isBoundary)));
    List<RexNode> keys =
        state.keys().stream()
            .map(
                key ->
                    timeKeys.contains(key)
                        ? RexUtil.shift(key, kept.size() + 1 - time.getIndex())
                        : new RexInputRef(kept.indexOf(key), key.getType()))
            .toList();
    return SummaryMerge.ofBuckets(
        layout.apply(state.withKeys(kept).chain(windows, false)),
        slice,
        new Bucketing(
            keys,
            Util.skipLast(state.build().getRowType().getFieldNames()),
            windows.refines(grid) ? -1 : kept.indexOf(isBoundary)));
  }

  /**
   * Returns the most keys that {@link #merge} can give from a chain, if its windows fit the
   * buckets.
   */
  public Optional<List<RexNode>> keysFrom(List<RexNode> chainKeys, Grid windows) {
    List<RexNode> keys = new ArrayList<>(chainKeys);
    Grid instantLater = new Grid(grid.widthMillis(), grid.phaseMillis() + 1);
    boolean fits =
        windows.refines(grid)
            || (windows.refines(instantLater) && keys.remove(isBoundary(windows)));
    keys.addAll(timeKeys);
    return fits ? Optional.of(keys) : Optional.empty();
  }

  private RexNode isBoundary(Grid windows) {
    RexBuilder rex = state.base().getCluster().getRexBuilder();
    RexInputRef time = timeOf(state);
    return rex.makeCall(
        SqlStdOperatorTable.EQUALS,
        time,
        TimeBuckets.windowStart(rex, time, windows.widthMillis(), windows.phaseMillis()));
  }
}
