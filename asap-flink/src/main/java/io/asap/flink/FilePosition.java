package io.asap.flink;

import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;

/**
 * How far a file has been read.
 *
 * @param file as it was listed when that reading began
 * @param head a hash of its first line, by which it is known under a new name; empty if unknown
 * @param offset in bytes, after any decompression
 * @param lines that were read beyond the offset, which is how Flink's {@code FileSource} counts
 * @param isCaughtUp whether all that was listed has been read
 */
record FilePosition(
    FileSourceSplit file, String head, long offset, long lines, boolean isCaughtUp) {
  private static final String HEAD = "head ";

  static FilePosition atEnd(FileSourceSplit file) {
    return new FilePosition(file, "", file.fileSize(), 0, true);
  }

  static FilePosition of(FileSourceSplit saved) {
    return new FilePosition(
        saved,
        saved.splitId().startsWith(HEAD) ? saved.splitId().substring(HEAD.length()) : "",
        saved.offset(),
        saved.getReaderPosition().map(CheckpointedPosition::getRecordsAfterOffset).orElse(0L),
        saved.length() == 0);
  }

  FileSourceSplit toSplit() {
    return new FileSourceSplit(
        HEAD + head,
        file.path(),
        offset,
        isCaughtUp ? 0 : file.fileSize(),
        file.fileModificationTime(),
        file.fileSize(),
        new String[0],
        new CheckpointedPosition(CheckpointedPosition.NO_OFFSET, lines));
  }

  /** Returns whether a file, as it is listed now, has nothing new. */
  boolean covers(FileSourceSplit listed) {
    return isCaughtUp
        && listed.fileSize() == file.fileSize()
        && listed.fileModificationTime() == file.fileModificationTime();
  }

  FilePosition movedTo(long newOffset, boolean caughtUp) {
    return new FilePosition(file, head, newOffset, 0, caughtUp);
  }
}
