package io.asap.runtime.storage;

import com.google.common.collect.ImmutableList;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.execution.Isolation;
import io.asap.runtime.execution.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Event time, and how far back each write has reached. The writer changes it, and any thread may
 * ask.
 *
 * <p>A result has the {@link #version} of the snapshot in which it was computed. A write is
 * {@linkplain #commit committed} after its rows are in place, so a result that has missed them is
 * always older than the commit.
 */
public final class EventClock {
  private static final int MOST_COMMITS = 64;

  private record Commit(long version, long oldestTime) {}

  private final List<Source> changed = new ArrayList<>();

  /**
   * Versions and times both ascend, since a commit stands for earlier ones that reached less far.
   */
  private volatile ImmutableList<Commit> commits = ImmutableList.of(new Commit(0, Long.MIN_VALUE));

  /** That of the newest commit whose listener has been told all. */
  private volatile long version;

  private volatile long eventTime = TimeLimits.NEVER;

  public final Isolation isolation = new Isolation(() -> version);

  public long eventTime() {
    return eventTime;
  }

  public void advanceTo(long time) {
    eventTime = time;
  }

  /** Returns the version of the newest commit that a snapshot sees. */
  public long version(Snapshot snapshot) {
    return Math.min(version, snapshot.version);
  }

  /** Returns the oldest time that has changed since a version, or the largest long if none has. */
  public long oldestChangeSince(long version) {
    List<Commit> all = commits;
    long oldest = Long.MAX_VALUE;
    for (int i = all.size() - 1; i >= 0 && all.get(i).version > version; i--) {
      oldest = all.get(i).oldestTime;
    }
    return oldest;
  }

  void willCommit(Source source) {
    changed.add(source);
  }

  /**
   * Publishes what has changed since the last call, and then tells a listener of each source's
   * part.
   */
  public void commit(BiConsumer<Source, ChangeLog> listener) {
    if (changed.isEmpty()) {
      return;
    }
    long oldest = Long.MAX_VALUE;
    for (Source source : changed) {
      oldest = Math.min(oldest, source.changes.oldest());
    }
    List<Commit> next = new ArrayList<>(commits);
    while (next.get(next.size() - 1).oldestTime >= oldest) {
      next.remove(next.size() - 1);
    }
    long committed = version + 1;
    next.add(new Commit(committed, oldest));
    if (next.size() > MOST_COMMITS) {
      Commit dropped = next.remove(1);
      next.set(1, new Commit(next.get(1).version, dropped.oldestTime));
    }
    commits = ImmutableList.copyOf(next);
    for (Source source : changed) {
      listener.accept(source, source.changes);
      source.committed();
    }
    changed.clear();
    // Until now a reader could still find a result that the listener was about to drop.
    version = committed;
    isolation.committed();
  }
}
