package io.asap.tests.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.milp.MilpSelector;
import io.asap.plan.CostModel;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.rel.SummaryEstimate;
import io.asap.rules.AsapRules;
import io.asap.selection.Problem.Price;
import io.asap.time.Schedule;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.TableScan;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NearTieTest {
  /** A scan costs 100, an exact aggregate 10, a readout 10 less a saving, and nothing else. */
  private record FlatPrices(double saving) implements CostModel.Prices {
    @Override
    public Price of(RelNode rel) {
      double readout = rel instanceof SummaryEstimate ? 10 - saving : 0;
      return new Price(rel instanceof TableScan ? 100 : rel instanceof Aggregate ? 10 : readout, 0);
    }

    @Override
    public double ofReading(RelNode producer, RelNode consumer) {
      return 0;
    }

    @Override
    public Price perMilliHeld(RelNode holder) {
      return Price.FREE;
    }

    @Override
    public long paidMillis(RelNode holder, long reachMillis) {
      return reachMillis;
    }
  }

  /** A lone query's share is about 110, and that of each of ten about 20. */
  @ParameterizedTest
  @CsvSource({
    "1, 0, true, 110",
    "1, 1, true, 110",
    "1, 1.2, false, 108.8",
    "10, 0.15, true, 200",
    "10, 0.25, false, 197.5"
  })
  void aSketchMustSaveAHundredthOfItsQuerysShare(
      int queries, double saving, boolean exact, double cost) {
    Workload workload =
        Workload.of(IntStream.range(0, queries).mapToObj(NearTieTest::query).toArray(Query[]::new));
    Plan plan =
        new Planner(AsapRules.ALL, any -> new FlatPrices(saving), new MilpSelector())
            .explore(workload)
            .select();
    assertThat(plan.queries()).allMatch(query -> query.guarantee().isExact() == exact);
    assertThat(plan.cost()).isCloseTo(cost, within(1e-9));
    assertThat(plan.gap()).isZero();
  }

  private static Query query(int number) {
    return Plans.promql(
        "q" + number,
        "quantile_over_time(0.9" + number + ", x[1m])",
        Schedule.every(60_000),
        Target.of(ErrorMetric.RANK, 0.02));
  }
}
