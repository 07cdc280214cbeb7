package io.asap.runtime;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import java.util.ArrayList;
import java.util.List;

/** The rows of an evaluation, kept to be read again. Runs stay runs. */
final class RowBuffer implements RowSink {
  private final List<Object> rowsAndRuns = new ArrayList<>();
  private final long maxRows;

  private RowBuffer(long maxRows) {
    this.maxRows = maxRows;
  }

  static RowBuffer of(RowOperator operator, Evaluation evaluation) {
    RowBuffer buffer = new RowBuffer(evaluation.maxRows());
    operator.read(evaluation, buffer);
    return buffer;
  }

  @Override
  public void row(Object[] row) {
    Evaluation.checkRoom(rowsAndRuns.size(), maxRows);
    rowsAndRuns.add(row);
  }

  @Override
  public void run(Run run) {
    rowsAndRuns.add(run.copy(run.from, run.to));
  }

  void replay(RowSink sink) {
    for (Object element : rowsAndRuns) {
      if (element instanceof Run run) {
        sink.run(run);
      } else {
        sink.row((Object[]) element);
      }
    }
  }

  void write(Encoder out) {
    out.writeEach(
        rowsAndRuns,
        element -> {
          out.writeBoolean(element instanceof Run);
          if (element instanceof Run run) {
            run.write(out);
          } else {
            out.writeRow((Object[]) element);
          }
        });
  }

  static RowBuffer read(Decoder in) {
    RowBuffer buffer = new RowBuffer(Long.MAX_VALUE);
    in.readEach(() -> buffer.rowsAndRuns.add(in.readBoolean() ? Run.read(in) : in.readRow()));
    return buffer;
  }

  long bytes() {
    return Sizes.ofAll(
        rowsAndRuns,
        element -> element instanceof Run run ? run.bytes() : Sizes.ofRow((Object[]) element));
  }
}
