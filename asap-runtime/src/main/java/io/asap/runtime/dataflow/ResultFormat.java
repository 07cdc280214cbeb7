package io.asap.runtime.dataflow;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Counter;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.state.StateTable;
import io.asap.runtime.storage.Chunks;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * How the value of a materialized node at one step is measured and stored.
 *
 * @param isLive whether a value has yet to read samples, as its own snapshot shows them
 */
record ResultFormat<T>(
    ToLongFunction<T> size,
    Predicate<T> isLive,
    BiConsumer<T, Encoder> writer,
    Function<Decoder, T> reader) {
  static final ResultFormat<List<Batch>> ROWS =
      new ResultFormat<>(
          batches -> batches.stream().mapToLong(Batch::bytes).sum(),
          batches -> batches.stream().anyMatch(Batch::isLive),
          ResultFormat::write,
          ResultFormat::read);

  static ResultFormat<StateTable> states(Counter merges) {
    return new ResultFormat<>(
        StateTable::bytes, states -> false, StateTable::write, in -> StateTable.read(in, merges));
  }

  /** Each element says whether it is a run of samples or, as is always written, a row. */
  private static void write(List<Batch> batches, Encoder out) {
    out.writeEach(
        batches.stream().flatMap(batch -> batch.rowsAt(0).stream()).toList(),
        row -> {
          out.writeBoolean(false);
          out.writeRow(row);
        });
  }

  private static List<Batch> read(Decoder in) {
    List<Object[]> rows = new ArrayList<>();
    in.readEach(
        () -> {
          if (in.readBoolean()) {
            SampleRun run = new SampleRun();
            run.id = in.readInt();
            run.template = in.readRow();
            run.timeColumn = in.readInt();
            run.valueColumn = in.readInt();
            IntStream.range(0, Chunks.readInto(run, in).to).forEach(i -> rows.add(run.row(i)));
          } else {
            rows.add(in.readRow());
          }
        });
    return List.of(Batch.plain(rows));
  }
}
