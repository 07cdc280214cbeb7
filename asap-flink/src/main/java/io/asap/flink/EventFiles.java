package io.asap.flink;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.FileSourceSplitSerializer;
import org.apache.flink.connector.file.src.PendingSplitsCheckpoint;
import org.apache.flink.connector.file.src.PendingSplitsCheckpointSerializer;
import org.apache.flink.connector.file.src.enumerate.NonSplittingRecursiveEnumerator;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The lines of a folder of events, with watermarks that none of them is behind. One reader lists
 * the files and keeps a {@link FilePosition} for each, so that it can follow one that grows.
 *
 * <p>Savepoints of Flink's own {@code FileSource} open too. That one's enumerator knew which files
 * were still to be read, so this one's only job is to tell the reader of the others.
 *
 * @param disorderMillis how long to wait for late events; null to end with the files that are there
 */
record EventFiles(Path input, JsonLines json, @Nullable Long disorderMillis)
    implements Source<String, FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> {
  /** Marks a state as this source's. No hidden file is ever listed, so no other state has it. */
  private static final Path MARK = new Path("/.asap");

  boolean isWatched() {
    return disorderMillis != null;
  }

  /** Returns the files in the order of their names, without those that start with . or _. */
  List<FileSourceSplit> list() throws IOException {
    return new NonSplittingRecursiveEnumerator()
        .enumerateSplits(new Path[] {input}, 1).stream()
            .sorted(Comparator.comparing(file -> file.path().toString()))
            .toList();
  }

  @Override
  public Boundedness getBoundedness() {
    return isWatched() ? Boundedness.CONTINUOUS_UNBOUNDED : Boundedness.BOUNDED;
  }

  @Override
  public SourceReader<String, FileSourceSplit> createReader(SourceReaderContext context) {
    return new EventFileReader(this);
  }

  @Override
  public SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>>
      createEnumerator(SplitEnumeratorContext<FileSourceSplit> context) {
    return new Handover(context, new ArrayList<>());
  }

  @Override
  public SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>>
      restoreEnumerator(
          SplitEnumeratorContext<FileSourceSplit> context,
          PendingSplitsCheckpoint<FileSourceSplit> state)
          throws IOException {
    Set<Path> seen = Set.copyOf(state.getAlreadyProcessedPaths());
    if (seen.contains(MARK)) {
      return new Handover(context, new ArrayList<>(state.getSplits()));
    }
    Set<Path> unread =
        state.getSplits().stream().map(FileSourceSplit::path).collect(Collectors.toSet());
    List<FileSourceSplit> begun = new ArrayList<>();
    for (FileSourceSplit file : list()) {
      if (!unread.contains(file.path()) && (!isWatched() || seen.contains(file.path()))) {
        begun.add(FilePosition.atEnd(file).toSplit());
      }
    }
    return new Handover(context, begun);
  }

  @Override
  public SimpleVersionedSerializer<FileSourceSplit> getSplitSerializer() {
    return FileSourceSplitSerializer.INSTANCE;
  }

  @Override
  public SimpleVersionedSerializer<PendingSplitsCheckpoint<FileSourceSplit>>
      getEnumeratorCheckpointSerializer() {
    return new PendingSplitsCheckpointSerializer<>(getSplitSerializer());
  }

  private record Handover(
      SplitEnumeratorContext<FileSourceSplit> context, List<FileSourceSplit> positions)
      implements SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> {
    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {}

    @Override
    public void addSplitsBack(List<FileSourceSplit> returned, int reader) {
      positions.addAll(returned);
    }

    @Override
    public void addReader(int reader) {
      positions.forEach(position -> context.assignSplit(position, reader));
      positions.clear();
      context.signalNoMoreSplits(reader);
    }

    @Override
    public PendingSplitsCheckpoint<FileSourceSplit> snapshotState(long checkpoint) {
      return PendingSplitsCheckpoint.fromCollectionSnapshot(positions, List.of(MARK));
    }

    @Override
    public void close() {}
  }
}
