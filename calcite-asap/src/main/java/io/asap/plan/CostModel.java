package io.asap.plan;

import io.asap.rel.SummaryAgg;
import io.asap.rel.WindowChain;
import io.asap.selection.Problem;
import io.asap.time.Grid;
import io.asap.time.Schedule;
import io.asap.workload.Query;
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

    /** Returns a query's schedule, less the steps that a cache outside the plan answers. */
    default Schedule computed(Query query) {
      return query.schedule();
    }

    /**
     * Returns whether a filter on a scan pays for the rows that it passes, as their holder, if a
     * reader reaches so far through it. Otherwise the scan pays for all of its rows. What is true
     * for one reach is true for a longer one.
     */
    default boolean holdsApart(RelNode filter, long reachMillis) {
      return false;
    }

    /**
     * Returns whether windows of a grid might make a metric's states for less than a build from raw
     * samples does, at query time. They cannot if their raw edges and the merges alone cost more.
     */
    default boolean edgesMayPay(SummaryAgg build, Grid grid) {
      return true;
    }

    /**
     * Returns whether a metric's narrow windows might be worth holding for a build's range, in the
     * place of wider ones. They are not if their memory costs far more than their shorter raw edges
     * save.
     *
     * @param perSecond how often the older half of the range is read, by any query
     */
    default boolean narrowerMayPay(
        SummaryAgg build, WindowChain narrow, WindowChain wide, double perSecond) {
      return true;
    }

    /** Returns the price of each millisecond that a chain, a scan or a filter on one holds. */
    Problem.Price perMilliHeld(RelNode holder);

    /** Returns for how many milliseconds a holder pays if a reader reaches so far into it. */
    long paidMillis(RelNode holder, long reachMillis);
  }
}
