package io.asap.trait;

import io.asap.time.Grid;
import io.asap.time.Layout;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/** An operator that may keep or read the windows of a grid. */
public interface Windowed extends RelNode {
  /** Returns the grid, or null if this operator has no windows. */
  @Nullable Grid grid();

  /** Returns the layouts that it can have; none if it has no windows. */
  Set<Layout> layouts();
}
