package io.asap.engine;

import io.asap.plan.CostModel;
import io.asap.rel.ResultKind;
import io.asap.rel.TimeRange;
import io.asap.selection.Problem;
import io.asap.time.Slice;
import io.asap.workload.Workload;
import org.apache.calcite.rel.RelNode;

/**
 * Prices a query beside a running plan. What that plan keeps is already paid for, and a whole range
 * of raw rows is the last resort, since the plan may not hold it.
 */
record BorrowingCosts(CostModel model) implements CostModel {
  /** More cores than any real operator takes. */
  private static final Problem.Price LAST_RESORT = new Problem.Price(1000, 0);

  @Override
  public Prices prices(Workload workload) {
    Prices prices = model.prices(workload);
    return new Prices() {
      @Override
      public Problem.Price of(RelNode rel) {
        if (rel instanceof TimeRange range && range.slice().part() == Slice.Part.ALL) {
          return LAST_RESORT;
        }
        return ResultKind.of(rel).isScheduled() ? prices.of(rel) : Problem.Price.FREE;
      }

      @Override
      public double ofReading(RelNode producer, RelNode consumer) {
        return prices.ofReading(producer, consumer);
      }

      @Override
      public Problem.Price perMilliHeld(RelNode holder) {
        return Problem.Price.FREE;
      }

      @Override
      public long paidMillis(RelNode holder, long reachMillis) {
        return 0;
      }
    };
  }
}
