package io.asap.server.upstream;

import com.google.common.hash.Hashing;
import io.asap.server.api.ApiException;
import io.asap.server.api.Call;
import io.asap.server.api.ServerOptions;
import io.asap.store.FolderNotes;
import io.asap.time.Span;
import io.asap.workload.InputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the upstream: its settings, and when its samples begin. The data folder has a
 * note of it, for a start while the upstream is down. Thread-safe.
 */
public final class UpstreamWatch {
  private static final String FILE = "upstream.json";
  private static final long PRECISION_MILLIS = 1000;

  /** Other systems search a longer range without regard to time, or refuse it. */
  private static final long LONGEST_PROBE_MILLIS = Duration.ofDays(30).toMillis();

  private static final long NEVER = -Span.FOREVER;

  private final Upstream upstream;
  private final ServerOptions options;
  private final boolean isAnother;
  private volatile Note note;
  private @Nullable Note saved;

  /**
   * What outlives the process.
   *
   * @param tenant a digest of the headers that name a tenant
   * @param lacksThrough the upstream has no sample up to this time
   * @param heldFrom the time of the oldest sample that the plan was given
   */
  record Note(
      String url, String tenant, UpstreamSettings settings, long lacksThrough, long heldFrom) {
    Note with(UpstreamSettings others, long lacks, long held) {
      return new Note(url, tenant, others, lacks, held);
    }
  }

  public UpstreamWatch(Upstream upstream, ServerOptions options) {
    this.upstream = upstream;
    this.options = options;
    Path dir = options.dataFolder();
    boolean mayHoldAny = dir != null && Files.exists(dir.resolve("plan.json"));
    this.saved = dir == null ? null : FolderNotes.read(dir, FILE, Note.class).orElse(null);
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(upstream.server().headers());
    headers.keySet().removeIf(name -> !name.matches("(?i).*(tenant|org-?id|account|project).*"));
    Note fresh =
        new Note(
            upstream.server().toString(),
            Hashing.sha256().hashUnencodedChars(headers.values().toString()).toString(),
            UpstreamSettings.unknown(options.externalLabels()),
            NEVER,
            saved != null ? saved.heldFrom : mayHoldAny ? NEVER : Long.MAX_VALUE);
    this.isAnother =
        saved != null && !(saved.url.equals(fresh.url) && saved.tenant.equals(fresh.tenant));
    this.note = saved == null || isAnother ? fresh : saved;
  }

  /** Returns whether the data folder was last served beside another upstream. */
  boolean isAnother() {
    Note last = saved;
    return isAnother && last != null && !last.url.equals(note.url);
  }

  /** Returns the settings of the upstream beside which a data folder was last served. */
  public static Optional<UpstreamSettings> settingsIn(Path dir) {
    return FolderNotes.read(dir, FILE, Note.class).map(Note::settings);
  }

  public Upstream upstream() {
    return upstream;
  }

  public UpstreamSettings settings() {
    return note.settings;
  }

  /** Returns a time up to which the upstream has no sample, and soon after which it has. */
  public long lacksThrough() {
    return note.lacksThrough;
  }

  /** Returns whether this server may have samples after a time that the upstream no longer has. */
  public boolean holdsMoreAfter(long time) {
    Note now = note;
    return Math.max(time + 1, now.heldFrom) <= now.lacksThrough;
  }

  /**
   * Learns what it can before a plan is chosen. An upstream that is down is asked again later.
   *
   * @throws InputException if the data folder has another's samples, which this cannot replace
   */
  public void refreshIfUp() {
    try {
      refreshSettings();
      refreshOldest(System.currentTimeMillis());
    } catch (ApiException e) {
      // What the data folder noted stands meanwhile.
    }
    Note last = saved;
    if (isAnother
        && last != null
        && last.heldFrom < Long.MAX_VALUE
        && (!last.tenant.equals(note.tenant)
            || note.lacksThrough == NEVER
            || last.heldFrom <= note.lacksThrough)) {
      throw new InputException(
          "%s holds the samples of %s, or of another tenant there; name another --data-dir, or delete its %s if this upstream has the same series"
              .formatted(options.dataFolder(), last.url, FILE));
    }
  }

  /**
   * Asks the upstream for its settings.
   *
   * @throws ApiException if it does not answer
   */
  synchronized void refreshSettings() {
    UpstreamSettings settings = UpstreamSettings.of(upstream, options.externalLabels());
    if (!settings.tellsLessThan(note.settings)) {
      note = note.with(settings, note.lacksThrough, note.heldFrom);
    }
  }

  /** Asks when its samples begin, searching back from a time, and returns whether it is earlier. */
  synchronized boolean refreshOldest(long newest) {
    long before = note.lacksThrough;
    boolean holds =
        before > NEVER
            && !hasSamples(before - LONGEST_PROBE_MILLIS, before)
            && hasSamples(before, before + PRECISION_MILLIS);
    if (!holds) {
      note = note.with(note.settings, searchOldest(newest), note.heldFrom);
    }
    return note.lacksThrough < before - PRECISION_MILLIS;
  }

  private long searchOldest(long newest) {
    long high = newest + PRECISION_MILLIS;
    long low = high - LONGEST_PROBE_MILLIS;
    if (!hasSamples(low, high)) {
      OptionalLong last = newestAfter(0);
      return last.isPresent() && last.getAsLong() < low ? searchOldest(last.getAsLong()) : newest;
    }
    while (hasSamples(low - LONGEST_PROBE_MILLIS, low)) {
      high = low;
      low -= LONGEST_PROBE_MILLIS;
      if (newest - low > 24 * LONGEST_PROBE_MILLIS) {
        return NEVER;
      }
    }
    long start = low;
    return bisect(low, high, time -> hasSamples(start, time));
  }

  /** Returns about the time of its newest sample, if that is after a time. */
  OptionalLong newestAfter(long time) {
    long now = System.currentTimeMillis();
    return hasSamples(time, now)
        ? OptionalLong.of(bisect(time, now, middle -> !hasSamples(middle, now)))
        : OptionalLong.empty();
  }

  /** Returns about the last time between two at which a test does not hold yet. */
  private static long bisect(long from, long to, LongPredicate holds) {
    long low = from;
    for (long high = to; high - low > PRECISION_MILLIS; ) {
      long middle = low + (high - low) / 2;
      if (holds.test(middle)) {
        high = middle;
      } else {
        low = middle;
      }
    }
    return low;
  }

  /** Its index tells this by the block, with no sample read. One that cannot tell may have some. */
  boolean hasSamples(long from, long through) {
    return upstream
        .probe(
            "/api/v1/label/__name__/values",
            "start",
            Call.seconds(Math.max(1000, from)),
            "end",
            Call.seconds(Math.max(1000, through)),
            "limit",
            "1")
        .map(names -> !names.isArray() || !names.isEmpty())
        .orElse(true);
  }

  /** Notes how far back the plan was given samples, and saves all in the folder, which is open. */
  synchronized void save(long heldFrom) {
    note = note.with(note.settings, note.lacksThrough, heldFrom);
    Path dir = options.dataFolder();
    if (dir != null && !note.equals(saved)) {
      FolderNotes.write(dir, FILE, note);
      saved = note;
    }
  }
}
