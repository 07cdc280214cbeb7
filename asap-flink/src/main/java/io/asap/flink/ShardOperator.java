package io.asap.flink;

import static java.util.Objects.requireNonNull;

import io.asap.runtime.Event;
import io.asap.runtime.shard.DistributedPlan;
import io.asap.runtime.shard.Shard;
import io.asap.workload.InputException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyGroupStatePartitionStreamProvider;
import org.apache.flink.runtime.state.KeyedStateCheckpointOutputStream;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;

/**
 * Runs the shards of its key groups, and turns {@code (shard, batch)} into {@code (group, time,
 * shard, part)}. Shards live on the heap, and write themselves into a checkpoint's raw keyed state.
 */
@SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
final class ShardOperator extends AbstractStreamOperator<Tuple4<Integer, Long, Integer, byte[]>>
    implements OneInputStreamOperator<
        Tuple2<Integer, byte[]>, Tuple4<Integer, Long, Integer, byte[]>> {
  static final OutputTag<Event> LATE = new OutputTag<>("late", FlinkPlan.EVENTS);

  private static final long serialVersionUID = 1;
  private static final int HEADER_BYTES = 1024;

  private final FlinkPlan plan;
  private transient Map<Integer, Shard> shards;
  private transient LongConsumer lateEvents;
  private transient LongConsumer bytes;

  ShardOperator(FlinkPlan plan) {
    this.plan = plan;
  }

  @Override
  protected boolean isUsingCustomRawKeyedState() {
    return true;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws IOException {
    TaskInfo task = getRuntimeContext().getTaskInfo();
    DistributedPlan cut = plan.cut();
    shards = new TreeMap<>();
    for (int shard :
        KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
            plan.shards(), task.getNumberOfParallelSubtasks(), task.getIndexOfThisSubtask())) {
      shards.put(shard, new Shard(cut, plan.period()));
    }
    for (KeyGroupStatePartitionStreamProvider saved : context.getRawKeyedStateInputs()) {
      restore(saved.getKeyGroupId(), new BufferedInputStream(saved.getStream()));
    }
    lateEvents = Tally.LATE_EVENTS.open(getRuntimeContext());
    bytes = Tally.BYTES_TO_FINISHERS.open(getRuntimeContext());
  }

  /**
   * A checkpoint begins with the identity of its plan, so a mismatch is found within a few bytes.
   */
  private void restore(int shard, InputStream saved) throws IOException {
    saved.mark(HEADER_BYTES);
    try {
      shard(shard).restore(saved);
    } catch (InputException otherPlan) {
      saved.reset();
      shards.put(shard, new Shard(plan.cutWithCharsets(), plan.period()));
      shard(shard).restore(saved);
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    KeyedStateCheckpointOutputStream out = context.getRawKeyedOperatorStateOutput();
    for (int shard : out.getKeyGroupList()) {
      out.startNewKeyGroup(shard);
      shard(shard).write(out);
    }
  }

  private Shard shard(int number) {
    return requireNonNull(shards.get(number));
  }

  @Override
  public void processElement(StreamRecord<Tuple2<Integer, byte[]>> batch) {
    shard(batch.getValue().f0)
        .accept(
            batch.getValue().f1,
            late -> {
              lateEvents.accept(1);
              output.collect(LATE, new StreamRecord<>(late, late.time()));
            });
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    shards.forEach(
        (number, shard) ->
            shard.advanceTo(
                watermark.getTimestamp(),
                (group, time, part) -> {
                  bytes.accept(part.length);
                  output.collect(new StreamRecord<>(Tuple4.of(group, time, number, part), time));
                }));
    super.processWatermark(watermark);
  }

  /**
   * Shards are never idle: a finisher that went on without some would answer without their rows.
   */
  @Override
  public void processWatermarkStatus(WatermarkStatus status) {}
}
