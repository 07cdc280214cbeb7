package io.asap.runtime.dataflow;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Suppliers;
import com.google.common.primitives.Ints;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.batch.Stitcher;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.operator.RowOperator;
import io.asap.runtime.storage.EventClock;
import io.asap.time.Span;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The finished steps of the range queries in use, at whatever step and phase they are asked. A
 * refresh computes only the steps that are new, and those that a late sample has changed. All that
 * is here can be computed again, so the least used goes when the budget is full.
 */
final class StepCache {
  private static final long MOST_BYTES = 256 << 20;
  private static final Duration IDLE = Duration.ofMinutes(30);

  private record Key(Object operator, long stepMillis, long phaseMillis) {}

  /**
   * Consecutive steps, as they were at a version of the event clock.
   *
   * @param readFrom no step has read this time or an earlier one
   */
  private record Entry(Steps steps, Batch batch, long version, long readFrom) {}

  private final EventClock clock;
  private final Supplier<Cache<Key, Entry>> entries = Suppliers.memoize(StepCache::create);
  private volatile boolean used;

  StepCache(EventClock clock) {
    this.clock = clock;
  }

  private static Cache<Key, Entry> create() {
    return Caffeine.newBuilder()
        .maximumWeight(Math.min(MOST_BYTES, Runtime.getRuntime().maxMemory() / 16))
        .<Key, Entry>weigher(
            (key, entry) ->
                Ints.saturatedCast(
                    entry.batch.bytes()
                        + HeapSizes.ofAll(
                            Arrays.asList(entry.batch.rows), HeapSizes::ofDerivedRow)))
        .expireAfterAccess(IDLE)
        .executor(Runnable::run)
        .build();
  }

  long bytes() {
    return used ? entries.get().policy().eviction().orElseThrow().weightedSize().orElseThrow() : 0;
  }

  /**
   * Returns an operator that reads the ranges of a node through the cache.
   *
   * @param historyMillis how much it keeps before the newest step, however little is asked for
   */
  RowOperator of(FlowNode node, long historyMillis) {
    RowOperator operator = node.inBlocks();
    if (node.dependencies().unsteady()) {
      return operator;
    }
    // A key must not keep the operators of a query alive that nobody asks any more.
    Object owner = new Object();
    return (context, sink) -> {
      Steps steps = context.steps();
      if (steps.isRange()) {
        used = true;
        Key key =
            new Key(owner, steps.stepMillis(), Math.floorMod(steps.first(), steps.stepMillis()));
        sink.accept(read(key, operator, node.dependencies().aheadMillis(), historyMillis, context));
      } else {
        operator.read(context, sink);
      }
    };
  }

  private Batch read(
      Key key, RowOperator operator, long aheadMillis, long historyMillis, ExecutionContext outer) {
    Steps wanted = outer.steps();
    long version = clock.version(outer.snapshot());
    Entry old = entries.get().getIfPresent(key);
    // Positions count from the first step wanted. The entry is right from one up to the other.
    long validFrom = old == null ? 0 : position(old.steps.first(), wanted);
    long validTo = old == null ? 0 : validFrom + validSteps(old, version, aheadMillis);
    if (old == null || validFrom == validTo || validFrom > wanted.count() || validTo < 0) {
      old = null;
      validFrom = 0;
      validTo = 0;
    }
    // The new entry goes on beyond the steps wanted, for readers that are a little ahead or behind.
    long span = Math.max(wanted.count(), historyMillis / wanted.stepMillis() + 1);
    int to = (int) Math.max(wanted.count(), Math.min(validTo, span));
    int from = (int) Math.min(0, Math.max(validFrom, to - span));

    ExecutionContext context = outer.apart();
    Stitcher parts = new Stitcher(to - from, context.limits().maxCells());
    if (old != null) {
      long first = Math.max(from, validFrom);
      parts.add(
          old.batch,
          (int) (first - validFrom),
          (int) (Math.min(to, validTo) - first),
          (int) (first - from));
      context.reads().read(old.readFrom, wanted.last() + aheadMillis);
    }
    compute(operator, context, 0, (int) Math.max(0, validFrom), from, parts);
    compute(
        operator, context, (int) Math.min(validTo, wanted.count()), wanted.count(), from, parts);
    Batch all = parts.finish();
    outer.reads().include(context.reads());
    if (context.reads().isSilent()) {
      entries
          .get()
          .put(
              key,
              new Entry(
                  wanted.slice(from, to - from),
                  all,
                  version,
                  readFrom(old, wanted.time(from), context, aheadMillis)));
    }
    if (to - from == wanted.count()) {
      return all;
    }
    Stitcher part = new Stitcher(wanted.count(), Long.MAX_VALUE);
    part.add(all, -from, wanted.count(), 0);
    return part.finish();
  }

  /** The oldest time read moves on with the first step, unless the node reads a fixed time. */
  private static long readFrom(
      @Nullable Entry old, long first, ExecutionContext context, long aheadMillis) {
    long start = context.reads().start();
    return old == null
            || start < old.readFrom
            || aheadMillis == Span.FOREVER
            || first <= old.steps.first()
        ? start
        : Math.min(first, start + (first - old.steps.first()));
  }

  private static long position(long time, Steps steps) {
    return Math.floorDiv(time - steps.first(), steps.stepMillis());
  }

  /** Returns how many of an entry's steps are the same at another version. */
  private long validSteps(Entry entry, long version, long aheadMillis) {
    long changed = clock.oldestChangeSince(Math.min(entry.version, version));
    return changed == Long.MAX_VALUE
        ? entry.steps.count()
        : Math.max(
            0, Math.min(entry.steps.count(), position(changed - aheadMillis - 1, entry.steps) + 1));
  }

  private static void compute(
      RowOperator operator,
      ExecutionContext context,
      int from,
      int to,
      int origin,
      Stitcher parts) {
    if (from < to) {
      operator.read(
          context.at(context.steps().slice(from, to - from)),
          batch -> parts.add(batch.shifted(from - origin)));
    }
  }
}
