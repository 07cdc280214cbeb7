package io.asap.flink;

import io.asap.runtime.Event;
import io.asap.runtime.shard.Router;
import java.util.Map;
import java.util.function.LongConsumer;
import org.apache.calcite.rel.core.TableScan;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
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
  private final boolean byTimestamps;
  private transient Map<String, TableScan> tables;
  private transient Router router;
  private transient LongConsumer bytes;

  RouteOperator(FlinkPlan plan, boolean byTimestamps) {
    this.byTimestamps = byTimestamps;
    this.plan = plan;
  }

  @Override
  public void open() {
    router = new Router(plan.cut());
    tables = FlinkPlan.tables(plan.plan());
    bytes = Tally.BYTES_TO_SHARDS.open(getRuntimeContext());
  }

  @Override
  public void processElement(StreamRecord<Event> element) {
    Event event = spelled(element.getValue());
    boolean stamped = byTimestamps && element.getTimestamp() != TimestampAssigner.NO_TIMESTAMP;
    router.add(event, stamped ? element.getTimestamp() : event.time());
    if (router.size() >= EVENTS_PER_FLUSH) {
      router.flush(this::send);
    }
  }

  private Event spelled(Event event) {
    if (event instanceof Event.Row row) {
      String table = FlinkPlan.spelling(row.table(), tables);
      return table.equals(row.table()) ? row : new Event.Row(table, row.time(), row.values());
    }
    return event;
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
