package io.asap.flink;

import io.asap.workload.InputException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** Makes a {@link Pass} over what is new in the files: once, or under watch every second. */
final class EventFileReader implements SourceReader<String, FileSourceSplit> {
  private final EventFiles source;
  private final Map<Path, FilePosition> positions = new HashMap<>();
  private final Frontier frontier = new Frontier();
  private CompletableFuture<Void> available = new CompletableFuture<>();
  private @Nullable Pass pass;

  EventFileReader(EventFiles source) {
    this.source = source;
  }

  @Override
  public void start() {}

  /** Its own saved positions come first, and are more exact than those of the enumerator. */
  @Override
  public void addSplits(List<FileSourceSplit> saved) {
    saved.forEach(split -> positions.putIfAbsent(split.path(), FilePosition.of(split)));
  }

  @Override
  public void notifyNoMoreSplits() {
    available.complete(null);
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  @Override
  public InputStatus pollNext(ReaderOutput<String> out) throws IOException {
    if (!available.isDone()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    try {
      if (pass == null) {
        pass = new Pass(source, unread(), frontier, at -> positions.put(at.file().path(), at));
      }
      if (pass.step(out)) {
        return InputStatus.MORE_AVAILABLE;
      }
    } catch (FileNotFoundException e) {
      // A file was renamed or removed meanwhile, and the next listing shows which.
      if (!source.isWatched()) {
        throw new InputException("cannot read the input: " + e.getMessage() + "; check --input", e);
      }
    }
    close();
    if (!source.isWatched()) {
      return InputStatus.END_OF_INPUT;
    }
    available =
        CompletableFuture.runAsync(
            () -> {}, CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));
    return InputStatus.NOTHING_AVAILABLE;
  }

  /** Returns where to go on in each file that has changed. */
  private List<FilePosition> unread() throws IOException {
    Map<Path, FilePosition> displaced = new HashMap<>(positions);
    List<FilePosition> changed = new ArrayList<>();
    for (FileSourceSplit file : source.list()) {
      FilePosition known = positions.get(file.path());
      String head =
          known != null && known.covers(file)
              ? known.head()
              : Lines.head(file.path(), source.isWatched());
      if (known != null && (known.head().isEmpty() || known.head().equals(head))) {
        displaced.remove(file.path());
      }
      if (head != null && (known == null || !known.covers(file))) {
        changed.add(new FilePosition(file, head, 0, 0, false));
      }
    }
    // A file whose name is gone, or is now another's, may be there under a new name.
    Map<String, FilePosition> byHead = new HashMap<>();
    displaced.values().forEach(position -> byHead.put(position.head(), position));
    List<FilePosition> unread = new ArrayList<>();
    for (FilePosition fresh : changed) {
      Path path = fresh.file().path();
      FilePosition known = displaced.containsKey(path) ? null : positions.get(path);
      if (known == null && byHead.containsKey(fresh.head())) {
        known = byHead.remove(fresh.head());
        positions.remove(known.file().path());
      }
      unread.add(
          known == null
              ? fresh
              : new FilePosition(fresh.file(), fresh.head(), known.offset(), known.lines(), false));
    }
    unread.forEach(position -> positions.put(position.file().path(), position));
    return unread;
  }

  @Override
  public List<FileSourceSplit> snapshotState(long checkpoint) {
    if (pass != null) {
      pass.report();
    }
    return positions.values().stream().map(FilePosition::toSplit).toList();
  }

  @Override
  public void close() throws IOException {
    if (pass != null) {
      pass.close();
      pass = null;
    }
  }
}
