package io.asap.flink;

import io.asap.runtime.Event;
import io.asap.runtime.shard.Router;
import java.util.function.LongConsumer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** Turns events into {@code (shard, batch)}. It holds none past a watermark or a checkpoint. */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class RouteOperator extends AbstractStreamOperator<Tuple2<Integer, byte[]>>
    implements OneInputStreamOperator<Event, Tuple2<Integer, byte[]>> {
  private static final long serialVersionUID = 1;
  private static final int EVENTS_PER_FLUSH = 16_384;

  private final FlinkPlan plan;
  private transient Router router;
  private transient LongConsumer bytes;

  RouteOperator(FlinkPlan plan) {
    this.plan = plan;
  }

  @Override
  public void open() {
    router = new Router(plan.cut());
    bytes = Tally.BYTES_TO_SHARDS.open(getRuntimeContext());
  }

  @Override
  public void processElement(StreamRecord<Event> event) {
    router.add(event.getValue());
    if (router.size() >= EVENTS_PER_FLUSH) {
      router.flush(this::send);
    }
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    if (watermark.equals(Watermark.MAX_WATERMARK)) {
      router.flushToAll(this::send);
    } else {
      router.flush(this::send);
    }
    super.processWatermark(watermark);
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    router.flush(this::send);
    super.processWatermarkStatus(status);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    router.flushToAll(this::send);
  }

  @Override
  public void finish() {
    router.flush(this::send);
  }

  private void send(int shard, byte[] batch) {
    bytes.accept(batch.length);
    output.collect(new StreamRecord<>(Tuple2.of(shard, batch)));
  }
}
