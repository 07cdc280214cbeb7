package io.asap.bench.kernels;

import static com.google.common.base.Preconditions.checkState;

import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.engine.LiveAnswer;
import io.asap.engine.LiveWorkload;
import io.asap.engine.PreparedQuery;
import io.asap.milp.MilpSelector;
import io.asap.plan.Planner;
import io.asap.promql.PromqlFrontend;
import io.asap.promql.ResultType;
import io.asap.rules.AsapRules;
import io.asap.series.Labels;
import io.asap.server.api.Call;
import io.asap.server.query.QueryResult;
import io.asap.time.Schedule;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.NullMarked;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The way from answers to the JSON of a reply. Values have all the digits of a double. */
@NullMarked
@State(Scope.Thread)
public class ReplyKernels {
  private static final int VECTOR_SERIES = 1000;
  private static final int MATRIX_SERIES = 10;
  private static final int STEPS = 360;
  private static final long STEP_MILLIS = 60_000;
  private static final long START = 1_735_689_600_000L;

  private final Call call = Call.of("query", false, "");
  private final List<LiveAnswer> vector = answers(VECTOR_SERIES, 1);
  private final List<LiveAnswer> matrix = answers(MATRIX_SERIES, STEPS);

  private static List<LiveAnswer> answers(int series, int steps) {
    Query query =
        new Query(
            "x", "x", new PromqlFrontend().lower("x"), Schedule.every(STEP_MILLIS), Target.EXACT);
    StatisticsCostModel costs = new StatisticsCostModel(Statistics.NONE);
    Planner planner = new Planner(AsapRules.ALL, costs, new MilpSelector());
    LiveWorkload live = new LiveWorkload(planner.baseline(Workload.of(query)), costs);
    PreparedQuery prepared = live.prepare(query.rel(), Target.EXACT);
    SplittableRandom random = new SplittableRandom(1);
    List<LiveAnswer> answers = new ArrayList<>();
    for (int step = 0; step < steps; step++) {
      long time = START + step * STEP_MILLIS;
      for (int i = 0; i < series; i++) {
        Labels labels = WriteKernels.labels(i);
        live.write(runtime -> runtime.addSample(labels, time, 100 * random.nextDouble()));
      }
      LiveAnswer answer = prepared.evaluate(time);
      checkState(answer.answer().rows().size() == series, "series are lost");
      answers.add(answer);
    }
    return answers;
  }

  @Benchmark
  @OperationsPerInvocation(VECTOR_SERIES)
  public byte[] writeVector() {
    return write(ResultType.VECTOR, vector);
  }

  @Benchmark
  @OperationsPerInvocation(MATRIX_SERIES * STEPS)
  public byte[] writeMatrix() {
    return write(ResultType.MATRIX, matrix);
  }

  private byte[] write(ResultType type, List<LiveAnswer> answers) {
    QueryResult result = new QueryResult(type, Long.MAX_VALUE);
    for (int step = 0; step < answers.size(); step++) {
      result.add(START + step * STEP_MILLIS, answers.get(step));
    }
    return result.reply(call).body();
  }
}
