package io.asap.store;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * The log: records that are numbered through the life of the folder. It is cut into segments at
 * each checkpoint. A segment is a column family, so dropping it frees its files at once.
 */
final class RecordLog {
  private static final String SEGMENT = "generation-";
  private static final byte[] RECORD = {'r'};

  private final RocksDatabase database;
  private long segment;
  private String family;
  private long end;
  private long bytes;

  /** Opens the log that begins with a segment, whose first record has a number. */
  RecordLog(RocksDatabase database, long segment, long first) {
    this.database = database;
    this.segment = segment;
    this.family = nameOf(segment);
    this.end = first;
  }

  static String nameOf(long segment) {
    return SEGMENT + segment;
  }

  /** Hands on every record in order. It must come before the first is appended. */
  void replay(Consumer<byte[]> replay) throws IOException {
    database.create(family);
    for (long each : database.numbered(SEGMENT).tailSet(segment, true)) {
      segment = each;
      family = nameOf(segment);
      database.scan(
          family,
          RECORD,
          (key, record) -> {
            if (!Arrays.equals(key, keyOf(end))) {
              throw new IOException("record " + end + " of its log is missing");
            }
            count(record);
            replay.accept(record);
          });
    }
  }

  /** Returns the number of the next record. */
  long end() {
    return end;
  }

  /** Returns how much was replayed or appended since it was last cut. */
  long bytes() {
    return bytes;
  }

  void append(byte[] record) throws IOException {
    database.put(family, keyOf(end), record);
    count(record);
  }

  private static byte[] keyOf(long record) {
    return Bytes.concat(RECORD, Longs.toByteArray(record));
  }

  private void count(byte[] record) {
    end++;
    bytes += RECORD.length + Long.BYTES + record.length;
  }

  /** Begins a new segment, and returns its number. */
  long cut() throws IOException {
    bytes = 0;
    database.create(nameOf(segment + 1));
    family = nameOf(++segment);
    return segment;
  }

  /**
   * Goes on after its database was opened anew, and returns whether that has every record. One that
   * failed is removed, since the next takes its number.
   */
  boolean resume() throws IOException {
    database.write(List.of(new RocksDatabase.Change(family, keyOf(end), null)));
    for (long each : database.numbered(SEGMENT)) {
      if (database.get(nameOf(each), keyOf(end - 1)) != null) {
        return true;
      }
    }
    return false;
  }

  /** Drops the segments before one. Any thread may call it. */
  void dropBefore(long first) throws IOException {
    for (long each : database.numbered(SEGMENT).headSet(first)) {
      database.drop(nameOf(each));
    }
  }
}
