package io.asap.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import io.asap.workload.InputException;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.flink.api.common.io.compression.InflaterInputStreamFactory;
import org.apache.flink.connector.file.src.compression.StandardDeCompressors;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/** The lines of a file that may be compressed and may still grow, with the offset after each. */
final class Lines implements Closeable {
  private final Path file;
  private final InputStream in;
  private final boolean mayGrow;
  private final byte[] buffer = new byte[1 << 16];
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private int position;
  private int size;
  private long offset;
  private boolean afterReturn;

  /** Opens a file at an offset. One beyond its end has no lines. */
  Lines(Path file, long offset, boolean mayGrow) throws IOException {
    this.file = file;
    this.mayGrow = mayGrow;
    this.offset = offset;
    InflaterInputStreamFactory<?> inflater =
        StandardDeCompressors.getDecompressorForFileName(file.getPath());
    FSDataInputStream stored = file.getFileSystem().open(file);
    InputStream opened = InputStream.nullInputStream();
    try {
      if (inflater == null) {
        stored.seek(offset);
        opened = stored;
      } else {
        InputStream inflated = inflater.create(stored);
        inflated.skipNBytes(offset);
        opened = inflated;
      }
    } catch (IOException e) {
      stored.close();
      if (!(e instanceof EOFException end)) {
        throw e;
      } else if (!mayGrow) {
        throw cutOff(end);
      }
    }
    in = opened;
  }

  /** Returns a hash of a file's first line, or null if it has none yet. */
  static @Nullable String head(Path file, boolean mayGrow) throws IOException {
    try (Lines lines = new Lines(file, 0, mayGrow)) {
      String first = lines.next();
      return first == null ? null : Hashing.sha256().hashString(first.strip(), UTF_8).toString();
    }
  }

  private InputException cutOff(EOFException cause) {
    return new InputException(file + " is cut off; copy it again", cause);
  }

  long offset() {
    return offset;
  }

  /** Passes over some lines, blank ones included. */
  void skip(long lines) throws IOException {
    for (long left = lines; left > 0 && read() != null; ) {
      left--;
    }
  }

  /** Returns the next line that is not blank, or null at the end or at half a line. */
  @Nullable String next() throws IOException {
    String text;
    do {
      text = read();
    } while (text != null && text.isBlank());
    return text;
  }

  private @Nullable String read() throws IOException {
    line.reset();
    while (position < size || fill()) {
      if (afterReturn && buffer[position] == '\n') {
        position++;
        offset++;
      }
      afterReturn = false;
      int from = position;
      while (position < size && buffer[position] != '\n' && buffer[position] != '\r') {
        position++;
      }
      line.write(buffer, from, position - from);
      if (position < size) {
        afterReturn = buffer[position++] == '\r';
        offset += line.size() + 1;
        return text();
      }
    }
    if (line.size() == 0 || (mayGrow && !JsonLines.isWhole(text()))) {
      return null;
    }
    offset += line.size();
    return text();
  }

  private String text() {
    return CharMatcher.is('\uFEFF').trimLeadingFrom(line.toString(UTF_8));
  }

  private boolean fill() throws IOException {
    position = 0;
    size = 0;
    try {
      size = Math.max(0, in.read(buffer));
    } catch (EOFException e) {
      // A compressed stream that is still being written ends this way.
      if (!mayGrow) {
        throw cutOff(e);
      }
    }
    return size > 0;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
