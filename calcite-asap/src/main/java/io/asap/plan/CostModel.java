package io.asap.plan;

import io.asap.selection.Problem;
import io.asap.workload.Workload;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apiguardian.api.API;

/** Prices physical operators. */
@FunctionalInterface
@API(status = API.Status.STABLE)
public interface CostModel {
  /** Returns the prices for one workload. */
  @API(status = API.Status.INTERNAL)
  Prices prices(Workload workload);

  /**
   * Costs are cores, with memory at its price. An operator's cost is its own work, never that of
   * its producers. Its inputs may be operators or groups.
   */
  @API(status = API.Status.INTERNAL)
  interface Prices {
    /** Returns the price of running an operator on its schedule. */
    Problem.Price of(RelNode rel);

    /** Returns the price of taking an event table's rows in, paid once however it is scanned. */
    default Problem.Price ofSource(TableScan scan) {
      return Problem.Price.FREE;
    }

    /** Returns the part of a reader's cost that depends on its producer. */
    double ofReading(RelNode producer, RelNode consumer);

    /** Returns the price of each millisecond that a chain or a scan holds. */
    Problem.Price perMilliHeld(RelNode holder);

    /** Returns for how many milliseconds a holder pays if a reader reaches so far into it. */
    long paidMillis(RelNode holder, long reachMillis);
  }
}
