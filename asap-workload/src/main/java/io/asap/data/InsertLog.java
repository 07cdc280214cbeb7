package io.asap.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.asap.workload.InputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.calcite.schema.Table;

/**
 * The rows that were inserted into a workload, in a file beside it with one line for each
 * statement. A line counts once its line break is written, so a crash leaves no half of a
 * statement. Processes take turns by a lock on the file. Closing any channel drops a process's
 * lock, so its threads take turns too.
 */
public final class InsertLog {
  /** Two logs of one file, as of two loads of a workload, take turns by its one path. */
  private static final Interner<Path> FILES = Interners.newWeakInterner();

  private final Path file;

  /** The end of the last whole line that was read or written. */
  private volatile long end;

  private long lineCount;
  private boolean unsynced;
  private boolean folderSynced;

  /** Takes the real path of a workload file. */
  public InsertLog(Path workload) {
    file = FILES.intern(workload.resolveSibling(workload.getFileName() + ".inserts"));
  }

  public boolean hasNew() {
    return file.toFile().length() != end;
  }

  /** Hands on the statements that were not read or written before. If that fails, they stay new. */
  public void readNew(Consumer<List<Insertion>> reader) {
    synchronized (file) {
      if (!hasNew()) {
        return;
      }
      try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ)) {
        channel.lock(0, Long.MAX_VALUE, true);
        readNew(channel, reader);
      } catch (NoSuchFileException e) {
        throw shortened();
      } catch (IOException e) {
        throw new InputException(
            "cannot read the inserted rows in %s (%s); check its permissions".formatted(file, e),
            e);
      }
    }
  }

  private void readNew(FileChannel channel, Consumer<List<Insertion>> reader) throws IOException {
    long size = channel.size();
    if (size < end) {
      throw shortened();
    } else if (size == end) {
      return;
    }
    List<Insertion> found = new ArrayList<>();
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
    long whole = end;
    long number = lineCount;
    for (channel.position(end); channel.read(buffer.clear()) > 0; ) {
      int from = 0;
      for (int i = 0; i < buffer.position(); i++) {
        if (buffer.get(i) == '\n') {
          line.write(buffer.array(), from, i + 1 - from);
          read(line.toString(UTF_8), ++number, found);
          whole += line.size();
          line.reset();
          from = i + 1;
        }
      }
      line.write(buffer.array(), from, buffer.position() - from);
    }
    // An editor may have saved the last line without its break.
    if (Insertion.isWhole(line.toString(UTF_8))) {
      read(line.toString(UTF_8), ++number, found);
      whole += line.size();
    }
    reader.accept(found);
    end = whole;
    lineCount = number;
  }

  private void read(String line, long number, List<Insertion> found) {
    if (!line.isBlank()) {
      found.add(new Insertion(file, number, line));
    }
  }

  private InputException shortened() {
    return new InputException(
        file + " has lost rows since it was read; close all connections, and connect again");
  }

  /** Stores one statement's rows, after handing on those that other processes stored before. */
  public void append(Table table, List<Object[]> added, Consumer<List<Insertion>> earlier) {
    if (!added.isEmpty()) {
      synchronized (file) {
        append(Insertion.write(table, added), earlier);
      }
    }
  }

  private void append(byte[] line, Consumer<List<Insertion>> earlier) {
    try (FileChannel channel = openToWrite()) {
      channel.lock();
      readNew(channel, earlier);
      // What follows the last whole line is a write that failed, and was never acknowledged.
      channel.truncate(end).position(end);
      ByteBuffer bytes = ByteBuffer.allocate(line.length + 2);
      if (end > 0 && !endsLine(channel)) {
        bytes.put((byte) '\n');
      }
      bytes.put(line).put((byte) '\n').flip();
      try {
        while (bytes.hasRemaining()) {
          channel.write(bytes);
        }
      } catch (IOException e) {
        channel.truncate(end);
        throw e;
      }
      end = channel.position();
      lineCount++;
      unsynced = true;
    } catch (IOException e) {
      throw new InputException(
          "no row was added, since %s cannot be written (%s); make room, or move the workload to a folder that can be written"
              .formatted(file, e),
          e);
    }
  }

  private boolean endsLine(FileChannel channel) throws IOException {
    ByteBuffer last = ByteBuffer.allocate(1);
    channel.read(last, end - 1);
    return last.get(0) == '\n';
  }

  private FileChannel openToWrite() throws IOException {
    Set<StandardOpenOption> options =
        Set.of(StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
    return isPosix()
        ? FileChannel.open(
            file,
            options,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))
        : FileChannel.open(file, options);
  }

  private boolean isPosix() {
    return file.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  /** Returns once all that was appended is on the disk. */
  public void sync() {
    synchronized (file) {
      if (unsynced) {
        force();
      }
    }
  }

  private void force() {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.force(false);
      if (!folderSynced && isPosix()) {
        try (FileChannel folder = FileChannel.open(file.getParent(), StandardOpenOption.READ)) {
          folder.force(true);
        }
        folderSynced = true;
      }
      unsynced = false;
    } catch (IOException e) {
      throw new InputException(
          "the rows were added, but a loss of power may take them from %s (%s); check the disk"
              .formatted(file, e),
          e);
    }
  }
}
