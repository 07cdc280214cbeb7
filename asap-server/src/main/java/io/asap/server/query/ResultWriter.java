package io.asap.server.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.google.common.collect.Iterables;
import io.asap.promql.ResultType;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.execution.RangeAnswer;
import io.asap.series.Labels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes the answers of one query as Prometheus does. A graph that is refreshed has mostly the
 * points of its last reply, so those are copied from there. Many are asked for only once, so the
 * first reply is not kept.
 */
public final class ResultWriter {
  private static final int LABELS = 0;
  private static final int VALUE = 1;
  private static final int TIME = 2;
  private static final byte[] ONE_VALUE = ascii(",\"value\":");
  private static final byte[] VALUES = ascii(",\"values\":[");
  private static final byte[] SERIES_END = ascii("},");

  /**
   * A reply to a range query.
   *
   * @param offsets per row and step, where its point begins in the body, and then where the last
   *     ends
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Graph(
      Steps steps, Batch batch, double[] values, SeriesJson series, byte[] body, int[] offsets) {}

  private volatile @Nullable SeriesJson lastSeries;
  private volatile @Nullable Graph lastGraph;

  private static byte[] ascii(String text) {
    return text.getBytes(UTF_8);
  }

  /**
   * Returns the body of a reply.
   *
   * @param limit how many series to write at most
   */
  public byte[] write(
      ResultType type,
      RangeAnswer answer,
      int limit,
      Collection<String> warnings,
      Collection<String> infos) {
    Steps steps = answer.steps();
    Batch batch = answer.batch();
    try (JsonBuffer out = new JsonBuffer()) {
      out.write(ascii("{\"status\":\"success\",\"data\":{\"resultType\":\""));
      out.write(ascii(steps.isRange() ? "matrix" : type.name().toLowerCase(Locale.ROOT)));
      out.write(ascii("\",\"result\":"));
      if (steps.isRange()) {
        boolean repeated = lastSeries != null;
        SeriesJson series = textOf(batch, true);
        double[] values = batch.size == 0 ? new double[0] : batch.numbers(VALUE);
        int[] offsets =
            writeGraph(
                new Graph(
                    steps,
                    batch,
                    values,
                    series,
                    new byte[0],
                    new int[batch.size * (steps.count() + 1)]),
                limit,
                out);
        byte[] body = finish(out, warnings, infos);
        lastGraph =
            !repeated || limit < batch.size
                ? null
                : new Graph(steps, batch, values, series, body, offsets);
        return body;
      }
      switch (type) {
        case VECTOR -> writeVector(batch, steps.first(), limit, out);
        case MATRIX -> writeSamples(batch, limit, out);
        case SCALAR -> {
          out.writePoint(JsonBuffer.pointStart(steps.first()), batch.numbers(VALUE)[0]);

          out.dropLast();
        }
        case STRING -> {
          out.write(JsonBuffer.pointStart(steps.first()));
          out.write(quoted((String) requireNonNull(batch.get(0, 0, VALUE))));
          out.write(ascii("\"]"));
        }
      }
      return finish(out, warnings, infos);
    }
  }

  private static byte[] quoted(String text) {
    return JsonStringEncoder.getInstance().quoteAsUTF8(text);
  }

  private static byte[] finish(
      JsonBuffer out, Collection<String> warnings, Collection<String> infos) {
    out.write('}');
    writeNotes("warnings", warnings, out);
    writeNotes("infos", infos, out);
    out.write('}');
    return out.toArray();
  }

  private static void writeNotes(String name, Collection<String> notes, JsonBuffer out) {
    if (!notes.isEmpty()) {
      out.write(ascii(",\"" + name + "\":["));
      for (String note : notes) {
        out.write('"');
        out.write(quoted(note));
        out.write(ascii("\","));
      }
      out.endList();
    }
  }

  private SeriesJson textOf(Batch batch, boolean ordered) {
    SeriesJson series = SeriesJson.of(batch, ordered, lastSeries);
    lastSeries = series;
    return series;
  }

  private void writeVector(Batch batch, long time, int limit, JsonBuffer out) {
    out.write('[');
    if (batch.size > 0) {
      byte[][] starts = textOf(batch, false).starts();
      byte[] start = JsonBuffer.pointStart(time);
      double[] values = batch.numbers(VALUE);
      for (int row = 0; row < Math.min(limit, batch.size); row++) {
        out.write(starts[row]);
        out.write(ONE_VALUE);
        out.writePoint(start, values[row]);
        out.overwrite('}');
        out.write(',');
      }
    }
    out.endList();
  }

  /** Writes the rows {@code (labels, val, ts)} of a range selector or a subquery. */
  private static void writeSamples(Batch batch, int limit, JsonBuffer out) {
    Map<Labels, List<Object[]>> series = new TreeMap<>();
    batch.forEachRow(
        0,
        row -> series.computeIfAbsent((Labels) row[LABELS], labels -> new ArrayList<>()).add(row));
    out.write('[');
    for (Map.Entry<Labels, List<Object[]>> one : Iterables.limit(series.entrySet(), limit)) {
      out.write(SeriesJson.encode(one.getKey()));
      out.write(VALUES);
      one.getValue().sort(Comparator.comparingLong(row -> (Long) row[TIME]));
      one.getValue()
          .forEach(
              row -> out.writePoint(JsonBuffer.pointStart((Long) row[TIME]), (Double) row[VALUE]));
      out.endList();
      out.write(SERIES_END);
    }
    out.endList();
  }

  /** Returns how many series an answer has. */
  static int seriesIn(ResultType type, Batch batch) {
    return type == ResultType.MATRIX
        ? (int) Arrays.stream(batch.rows, 0, batch.size).map(row -> row[LABELS]).distinct().count()
        : batch.size;
  }

  private int[] writeGraph(Graph graph, int limit, JsonBuffer out) {
    Batch batch = graph.batch;
    int steps = graph.steps.count();
    Graph last = lastGraph;
    long shift = last == null ? -1 : shift(last.steps, graph.steps);
    int[] earlier =
        last == null || shift < 0 || batch.size == 0 ? null : last.series.rows().find(batch);
    byte[][] starts = new byte[steps][];
    int[] order = requireNonNull(graph.series.order());
    out.write('[');
    for (int i = 0; i < Math.min(limit, batch.size); i++) {
      int row = order[i];
      out.write(graph.series.starts()[row]);
      out.write(VALUES);
      int step =
          last == null || earlier == null || earlier[row] < 0
              ? 0
              : copy(last, earlier[row], (int) shift, graph, row, out);
      for (; step < steps; step++) {
        graph.offsets[row * (steps + 1) + step] = out.size();
        if (batch.isPresent(row * steps + step)) {
          if (starts[step] == null) {
            starts[step] = JsonBuffer.pointStart(graph.steps.time(step));
          }
          out.writePoint(starts[step], graph.values[row * steps + step]);
        }
      }
      graph.offsets[row * (steps + 1) + steps] = out.size();
      out.endList();
      out.write(SERIES_END);
    }
    out.endList();
    return graph.offsets;
  }

  /** Returns at which of some steps the first of others lies, or -1 if it is not one of them. */
  private static long shift(Steps earlier, Steps later) {
    long ahead = later.first() - earlier.first();
    return earlier.stepMillis() == later.stepMillis()
            && ahead >= 0
            && ahead % later.stepMillis() == 0
            && later.first() <= earlier.last()
        ? ahead / later.stepMillis()
        : -1;
  }

  /**
   * Copies the points with which a row begins if the last reply had them too, and counts their
   * steps.
   */
  private static int copy(
      Graph last, int lastRow, int shift, Graph graph, int row, JsonBuffer out) {
    int lastCell = lastRow * last.steps.count() + shift;
    int lastOffset = lastCell + lastRow;
    int cell = row * graph.steps.count();
    int most = Math.min(graph.steps.count(), last.steps.count() - shift);
    int moved = out.size() - last.offsets[lastOffset];
    int same = 0;
    while (same < most
        && graph.batch.isPresent(cell + same) == last.batch.isPresent(lastCell + same)
        && Double.doubleToRawLongBits(graph.values[cell + same])
            == Double.doubleToRawLongBits(last.values[lastCell + same])) {
      graph.offsets[cell + row + same] = last.offsets[lastOffset + same] + moved;
      same++;
    }
    if (last.offsets[lastOffset] < last.offsets[lastOffset + same]) {
      out.write(last.body, last.offsets[lastOffset], last.offsets[lastOffset + same]);
      // The last point of a series had a bracket in the place of its comma.
      out.overwrite(',');
    }
    return same;
  }

  /** Returns about how many bytes it holds. */
  long bytes() {
    SeriesJson series = lastSeries;
    Graph graph = lastGraph;
    return (series == null ? 0 : series.bytes())
        + (graph == null
            ? 0
            : graph.body.length
                + (long) Integer.BYTES * graph.offsets.length
                + graph.batch.bytes());
  }
}
