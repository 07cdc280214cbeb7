package io.asap.rel;

import io.asap.trait.StateType;
import io.asap.workload.EventTable;
import java.util.Locale;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;

/** What an operator yields. */
public enum ResultKind {
  /** The endless rows of an event table, perhaps filtered and projected. */
  STREAM,
  /** The rows of one evaluation. */
  ROWS,
  /** One state per key, for one evaluation. */
  STATE,
  /** A chain of windows of raw rows. */
  ROW_WINDOWS,
  /** A chain of windows of states. */
  STATE_WINDOWS;

  public static ResultKind of(RelNode input) {
    RelNode rel = Members.definition(input);
    if (rel instanceof SummaryTumblingWindowChain) {
      return STATE_WINDOWS;
    } else if (rel instanceof RawDataTumblingWindowChain) {
      return ROW_WINDOWS;
    } else if (StateType.familyOf(rel).isPresent()) {
      return STATE;
    } else if (rel instanceof TableScan scan) {
      return EventTable.of(scan).isPresent() ? STREAM : ROWS;
    } else if (rel instanceof Filter || rel instanceof Project) {
      return of(rel.getInput(0));
    }
    return ROWS;
  }

  /** Returns whether there is one result per evaluation time. */
  public boolean isScheduled() {
    return this == ROWS || this == STATE;
  }

  public boolean isRows() {
    return this == ROWS || this == STREAM;
  }

  public boolean isChain() {
    return this == ROW_WINDOWS || this == STATE_WINDOWS;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
