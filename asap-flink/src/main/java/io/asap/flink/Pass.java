package io.asap.flink;

import com.google.common.collect.Range;
import com.google.common.primitives.Longs;
import io.asap.time.Span;
import io.asap.workload.InputException;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Reads the new lines of some files twice. The first reading notes the oldest time in each block of
 * lines. The second sends them, and after each block a watermark that is behind all the rest. So no
 * order makes an event late, and events in time order need not wait in memory.
 */
final class Pass implements Closeable {
  private static final int BLOCK_LINES = 16_384;

  private final EventFiles source;
  private final List<FilePosition> files;
  private final Frontier frontier;
  private final Consumer<FilePosition> progress;
  private final long[] lineCounts;
  private final UsualTimes times = new UsualTimes();

  /** For each block, the oldest time in it; once all are known, in it or any later one. */
  private final LongArrayList oldest = new LongArrayList();

  /** The times without the stray ones, or null during the first reading. */
  private @Nullable Range<Long> usual;

  private @Nullable Lines lines;
  private int file;
  private long linesOfFile;
  private long linesOfAll;
  private long totalLines;
  private boolean hasStrays;

  Pass(
      EventFiles source,
      List<FilePosition> files,
      Frontier frontier,
      Consumer<FilePosition> progress) {
    this.source = source;
    this.files = files;
    this.frontier = frontier;
    this.progress = progress;
    lineCounts = new long[files.size()];
  }

  /** Does so little that a checkpoint need not wait, and returns whether there is more to do. */
  boolean step(ReaderOutput<String> out) throws IOException {
    if (file == files.size()) {
      return usual == null && beginSending();
    }
    FilePosition start = files.get(file);
    Path path = start.file().path();
    if (lines == null) {
      if (!start.head().equals(Lines.head(path, source.isWatched()))) {
        throw replaced();
      }
      lines = new Lines(path, start.offset(), source.isWatched());
      lines.skip(start.lines());
    }
    if (!(usual == null ? survey(lines) : send(lines, usual, out))) {
      close();
      file++;
      linesOfFile = 0;
    }
    return true;
  }

  private FileNotFoundException replaced() {
    report();
    return new FileNotFoundException(
        files.get(file).file().path() + " was replaced while it was read");
  }

  private JsonLines.Stamp stamp(String line) {
    try {
      return source.json().stamp(line);
    } catch (InputException e) {
      throw e.at(files.get(file).file().path().toString());
    }
  }

  private boolean survey(Lines from) throws IOException {
    String line = from.next();
    if (line == null) {
      return false;
    }
    JsonLines.Stamp stamp = stamp(line);
    if (linesOfAll++ % BLOCK_LINES == 0) {
      oldest.add(stamp.time());
    }
    oldest.set(oldest.size() - 1, Math.min(oldest.getLong(oldest.size() - 1), stamp.time()));
    lineCounts[file]++;
    times.add(stamp);
    frontier.add(stamp.time(), System.currentTimeMillis());
    return true;
  }

  private boolean beginSending() {
    oldest.add(Span.FOREVER);
    for (int block = oldest.size() - 2; block >= 0; block--) {
      oldest.set(block, Math.min(oldest.getLong(block), oldest.getLong(block + 1)));
    }
    usual = linesOfAll == 0 ? Range.singleton(0L) : times.withoutStrays();
    hasStrays = linesOfAll > 0 && !usual.equals(times.all());
    totalLines = linesOfAll;
    file = 0;
    linesOfAll = 0;
    return true;
  }

  private boolean send(Lines from, Range<Long> period, ReaderOutput<String> out)
      throws IOException {
    if (linesOfFile == lineCounts[file]) {
      progress.accept(files.get(file).movedTo(from.offset(), true));
      return false;
    }
    String line = from.next();
    if (line == null) {
      throw replaced();
    }
    if (hasStrays) {
      // A stray event is ingested, but does not stretch the period that is evaluated.
      long time = stamp(line).time();
      out.collect(
          line, Longs.constrainToRange(time, period.lowerEndpoint(), period.upperEndpoint()));
    } else {
      out.collect(line);
    }
    linesOfFile++;
    linesOfAll++;
    if (linesOfAll % BLOCK_LINES == 0 || linesOfAll == totalLines) {
      int next = linesOfAll == totalLines ? oldest.size() - 1 : (int) (linesOfAll / BLOCK_LINES);
      long complete = Math.min(oldest.getLong(next), period.upperEndpoint());
      if (source.disorderMillis() != null) {
        complete = Math.min(complete, frontier.time() - source.disorderMillis());
      }
      out.emitWatermark(new Watermark(complete - 1));
    }
    return true;
  }

  /** Reports the position in the file that is being sent. */
  void report() {
    if (usual != null && lines != null) {
      progress.accept(files.get(file).movedTo(lines.offset(), false));
    }
  }

  @Override
  public void close() throws IOException {
    if (lines != null) {
      lines.close();
      lines = null;
    }
  }
}
