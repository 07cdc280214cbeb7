package io.asap.rel;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.time.Grid;
import io.asap.time.Slice;
import io.asap.trait.Windowed;
import java.util.Optional;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;

/**
 * Keeps a stream in the windows of a grid: one node, however many windows. How many are kept is no
 * part of its identity, so readers of any range share it; selection settles the count.
 */
public abstract sealed class WindowChain extends SingleRel implements Windowed
    permits SummaryTumblingWindowChain, RawDataTumblingWindowChain {
  private final int timeColumn;
  private final Grid grid;

  WindowChain(RelTraitSet traits, RelNode input, int timeColumn, Grid grid) {
    super(input.getCluster(), traits, input);
    checkArgument(ResultKind.of(input) == ResultKind.STREAM, "a chain is fed by a stream");
    this.timeColumn = timeColumn;
    this.grid = grid;
  }

  /** Returns the chain that an input is, or whose group it stands for. */
  public static Optional<WindowChain> of(RelNode input) {
    return Members.definition(input) instanceof WindowChain chain
        ? Optional.of(chain)
        : Optional.empty();
  }

  /** Returns the position of event time in the input. */
  public int timeColumn() {
    return timeColumn;
  }

  @Override
  public Grid grid() {
    return grid;
  }

  /** Checks that a slice can be made of this chain's windows, on a schedule that is aligned. */
  void checkReadable(Slice slice) {
    checkArgument(
        slice.span().slides() || slice.part() == Slice.Part.WHOLE_WINDOWS,
        "only a sliding span is made of windows alone");
    Grid cut = slice.grid();
    boolean fits =
        slice.part() == Slice.Part.WHOLE_WINDOWS
            ? grid.equals(cut)
            : slice.span().rangeMillis() % grid.widthMillis() == 0
                && (cut == null
                    || (this instanceof RawDataTumblingWindowChain && grid.refines(cut)));
    checkArgument(fits, "%s is not made of windows of %s", slice, grid);
  }

  /**
   * Names the windows that a slice reads: how many of the newest it skips, and how many it takes.
   * For an edge, that varies.
   */
  RelWriter explainWindows(RelWriter writer, Slice slice) {
    writer.item("range", slice).item("width", grid);
    if (slice.part() == Slice.Part.HEAD || slice.part() == Slice.Part.TAIL) {
      return writer;
    }
    return writer
        .item("skip", Math.floorDiv(slice.span().offsetMillis(), grid.widthMillis()))
        .item("count", Math.max(1, slice.span().rangeMillis() / grid.widthMillis()));
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("time", timeColumn).item("width", grid);
  }
}
