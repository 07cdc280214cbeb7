package io.asap.flink;

import static com.google.common.base.Preconditions.checkState;

import io.asap.runtime.Outcome;
import io.asap.runtime.expression.Context;
import io.asap.runtime.shard.FinalStage;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** Holds the parts of a group of queries until the watermark says that all of a time are there. */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class FinishFunction
    extends KeyedProcessFunction<Integer, Tuple4<Integer, Long, Integer, byte[]>, Outcome> {
  private static final long serialVersionUID = 1;

  private final FlinkPlan plan;
  private transient FinalStage finisher;

  /** By time and shard. */
  private transient MapState<Tuple2<Long, Integer>, byte[]> waiting;

  FinishFunction(FlinkPlan plan) {
    this.plan = plan;
  }

  @Override
  public void open(OpenContext context) {
    finisher = new FinalStage(plan.cut());
    waiting =
        getRuntimeContext()
            .getMapState(
                new MapStateDescriptor<>(
                    "parts",
                    Types.<Tuple2<Long, Integer>>TUPLE(Types.LONG, Types.INT),
                    PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
  }

  @Override
  public void processElement(
      Tuple4<Integer, Long, Integer, byte[]> part, Context context, Collector<Outcome> out)
      throws Exception {
    checkState(part.f1 > context.timerService().currentWatermark(), "a part came after its time");
    waiting.put(Tuple2.of(part.f1, part.f2), part.f3);
    context.timerService().registerEventTimeTimer(part.f1);
  }

  @Override
  public void onTimer(long time, OnTimerContext context, Collector<Outcome> out) throws Exception {
    List<byte[]> parts = new ArrayList<>();
    for (int shard = 0; shard < plan.shards(); shard++) {
      Tuple2<Long, Integer> key = Tuple2.of(time, shard);
      byte[] part = waiting.get(key);
      if (part != null) {
        parts.add(part);
        waiting.remove(key);
      }
    }
    finisher.finish(time, parts).forEach(out::collect);
  }
}
