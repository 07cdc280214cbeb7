package io.asap.bench.month;

import com.google.protobuf.CodedOutputStream;
import io.asap.bench.promql.Writes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.xerial.snappy.Snappy;

/** Encodes the scrapes of the counters as remote write requests, with staleness markers. */
final class CounterWrites {
  private static final double STALE = Double.longBitsToDouble(0x7ff0000000000002L);

  private final long start;
  private final RequestCounter[] counters;
  private final byte[][] labels;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private int minute;

  CounterWrites(int series, long start) throws IOException {
    this.start = start;
    this.counters = new RequestCounter[series];
    this.labels = new byte[series][];
    for (int place = 0; place < series; place++) {
      begin(place, 0);
    }
  }

  private void begin(int place, int at) throws IOException {
    counters[place] = new RequestCounter(place, at);
    labels[place] = Writes.encode(counters[place].labels());
  }

  /** Returns one request with the next minutes of every series. */
  byte[] next(int minutes) throws IOException {
    bytes.reset();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    int end = minute + minutes;
    for (int place = 0; place < counters.length; place++) {
      int ended = counters[place].ended;
      write(out, place, minute, counters[place].next(Math.min(ended, end) - minute));
      if (ended < end) {
        write(out, place, ended, STALE);
        begin(place, ended);
        write(out, place, ended, counters[place].next(end - ended));
      }
    }
    out.flush();
    minute = end;
    return Snappy.compress(bytes.toByteArray());
  }

  private void write(CodedOutputStream out, int place, int from, double... values)
      throws IOException {
    if (values.length > 0) {
      long time = start + from * RequestCounter.SCRAPE_MILLIS + counters[place].offsetMillis;
      Writes.write(out, labels[place], time, RequestCounter.SCRAPE_MILLIS, values);
    }
  }
}
