package io.asap.server.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.google.common.primitives.Bytes;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.SeenRows;
import io.asap.series.Labels;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The label sets of an answer's series as JSON, each encoded when it first appears.
 *
 * @param starts per row, the beginning of its series in a reply: <code>{"metric":{...}</code>
 * @param order the rows in the order of their labels, or null if nobody has needed that
 */
@SuppressWarnings("ArrayRecordComponent") // They are read, never compared.
record SeriesJson(SeenRows rows, byte[][] starts, int @Nullable [] order, long bytes) {
  private static final int[] LABELS = {0};
  private static final byte[] METRIC = "{\"metric\":{".getBytes(UTF_8);

  /** Returns the text of a batch's series, with all that can be taken from an earlier one. */
  static SeriesJson of(Batch batch, boolean ordered, @Nullable SeriesJson earlier) {
    if (earlier != null
        && (earlier.order != null || !ordered)
        && earlier.rows.matches(batch, LABELS)) {
      return earlier;
    }
    int[] found = earlier == null ? null : earlier.rows.find(batch);
    byte[][] starts = new byte[batch.size][];
    long bytes = 0;
    for (int row = 0; row < starts.length; row++) {
      starts[row] =
          earlier != null && found != null && found[row] >= 0
              ? earlier.starts[found[row]]
              : encode(labelsOf(batch, row));
      bytes += 2 * HeapSizes.OBJECT + starts[row].length;
    }
    int[] order = ordered ? IntStream.range(0, batch.size).toArray() : null;
    if (order != null) {
      IntArrays.mergeSort(order, (a, b) -> labelsOf(batch, a).compareTo(labelsOf(batch, b)));
    }
    return new SeriesJson(new SeenRows(batch, LABELS), starts, order, bytes);
  }

  private static Labels labelsOf(Batch batch, int row) {
    return (Labels) batch.rows[row][0];
  }

  static byte[] encode(Labels labels) {
    StringBuilder text = new StringBuilder(32 * labels.size());
    JsonStringEncoder quoting = JsonStringEncoder.getInstance();
    for (int i = 0; i < labels.size(); i++) {
      quoting.quoteAsString(labels.name(i), text.append(i == 0 ? "\"" : ",\""));
      quoting.quoteAsString(labels.value(i), text.append("\":\""));
      text.append('"');
    }
    return Bytes.concat(METRIC, text.append('}').toString().getBytes(UTF_8));
  }
}
