package io.asap.server.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.asap.series.FloatText;
import io.asap.server.api.ApiException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/** The bytes of a reply in the making. Its array is used again, since replies take megabytes. */
final class JsonBuffer implements AutoCloseable {
  private static final int FIRST_BYTES = 1 << 16;
  private static final int MOST_POOLED_BYTES = 8 << 20;
  private static final BlockingQueue<byte[]> POOL = new ArrayBlockingQueue<>(4);

  /** A time and a value with their punctuation take less. */
  private static final int POINT_BYTES = 64;

  private static final double LARGEST_WHOLE = 1e15;

  private byte[] bytes = Objects.requireNonNullElseGet(POOL.poll(), () -> new byte[FIRST_BYTES]);
  private int size;

  int size() {
    return size;
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      if ((long) size + more > Integer.MAX_VALUE / 2) {
        throw ApiException.unanswerable("the answer is over 1 GiB; ask for fewer series or points");
      }
      bytes = Arrays.copyOf(bytes, Math.max(size + more, size + size / 2));
    }
  }

  void write(byte[] text) {
    write(text, 0, text.length);
  }

  void write(byte[] text, int from, int to) {
    reserve(to - from);
    System.arraycopy(text, from, bytes, size, to - from);
    size += to - from;
  }

  void write(char punctuation) {
    reserve(1);
    bytes[size++] = (byte) punctuation;
  }

  /** Replaces the last byte. */
  void overwrite(char punctuation) {
    bytes[size - 1] = (byte) punctuation;
  }

  void dropLast() {
    size--;
  }

  /** Ends a list in which each element is followed by a comma. */
  void endList() {
    size -= bytes[size - 1] == ',' ? 1 : 0;
    write(']');
  }

  /** Returns {@code [seconds,"}, with which a point begins. */
  static byte[] pointStart(long millis) {
    long fraction = Math.abs(millis % 1000);
    StringBuilder text = new StringBuilder(millis < 0 ? "[-" : "[").append(Math.abs(millis / 1000));
    if (fraction != 0) {
      // The leading 1 keeps the zeros, and the point takes its place.
      int point = text.length();
      text.append(1000 + fraction).setCharAt(point, '.');
    }
    return text.append(",\"").toString().getBytes(UTF_8);
  }

  /** Writes {@code [seconds,"value"],}. */
  void writePoint(byte[] start, double value) {
    reserve(POINT_BYTES);
    System.arraycopy(start, 0, bytes, size, start.length);
    size += start.length;
    long whole = (long) value;
    if (Math.abs(value) < LARGEST_WHOLE && Double.compare((double) whole, value) == 0) {
      size = NumberOutput.outputLong(whole, bytes, size);
    } else {
      write(format(value).getBytes(StandardCharsets.ISO_8859_1));
    }
    bytes[size++] = '"';
    bytes[size++] = ']';
    bytes[size++] = ',';
  }

  /** Writes the fewest digits, with an exponent only below 1e-6 and from 1e21. */
  private static String format(double value) {
    if (!Double.isFinite(value) || value == 0) {
      return FloatText.format(value);
    }
    String text = NumberOutput.toString(value, true);
    int mark = text.indexOf('E');
    if (mark < 0) {
      return text;
    }
    int exponent = Integer.parseInt(text, mark + 1, text.length(), 10);
    int sign = value < 0 ? 1 : 0;
    StringBuilder digits =
        new StringBuilder().append(text, 0, text.startsWith(".0E", mark - 2) ? mark - 2 : mark);
    if (exponent < -6 || exponent >= 21) {
      return digits
          .append(exponent > 0 ? "e+" : exponent > -10 ? "e-0" : "e-")
          .append(Math.abs(exponent))
          .toString();
    }
    digits.delete(sign + 1, sign + 2);
    int point = sign + 1 + exponent;
    if (exponent < 0) {
      digits.insert(sign, "0.00000", 0, 1 - exponent);
    } else if (point < digits.length()) {
      digits.insert(point, '.');
    } else {
      digits.append("0".repeat(point - digits.length()));
    }
    return digits.toString();
  }

  byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }

  @Override
  public void close() {
    if (bytes.length <= MOST_POOLED_BYTES) {
      POOL.offer(bytes);
    }
  }
}
