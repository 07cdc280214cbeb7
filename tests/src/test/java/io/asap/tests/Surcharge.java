package io.asap.tests;

import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.plan.CostModel;
import io.asap.selection.Problem;
import io.asap.workload.Workload;
import java.util.function.ToDoubleFunction;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;

/** The usual cost model plus some cores per operator, to reach plans that it would pass over. */
public record Surcharge(Statistics statistics, ToDoubleFunction<RelNode> cores)
    implements CostModel {
  @Override
  public Prices prices(Workload workload) {
    Prices usual = new StatisticsCostModel(statistics).prices(workload);
    return new Prices() {
      @Override
      public Problem.Price of(RelNode rel) {
        Problem.Price price = usual.of(rel);
        return new Problem.Price(price.cost() + cores.applyAsDouble(rel), price.bytes());
      }

      @Override
      public Problem.Price ofSource(TableScan scan) {
        return usual.ofSource(scan);
      }

      @Override
      public double ofReading(RelNode producer, RelNode consumer) {
        return usual.ofReading(producer, consumer);
      }

      @Override
      public Problem.Price perMilliHeld(RelNode holder) {
        return usual.perMilliHeld(holder);
      }

      @Override
      public long paidMillis(RelNode holder, long reachMillis) {
        return usual.paidMillis(holder, reachMillis);
      }
    };
  }
}
