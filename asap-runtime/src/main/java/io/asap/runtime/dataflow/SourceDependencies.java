package io.asap.runtime.dataflow;

import io.asap.rel.Sliced;
import io.asap.rel.Subquery;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.expression.Dependence;
import io.asap.runtime.operator.SeriesScan;
import io.asap.runtime.storage.Source;
import io.asap.time.Slice;
import io.asap.time.Span;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Sample;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.TableScan;

/**
 * What the results of a node depend on.
 *
 * @param sources the event tables of the plan that lie below it
 * @param scans the scans of series that are read whenever it is
 * @param aheadMillis how far beyond the evaluation time it may read them
 * @param unsteady whether it may change with no new row, as with a parameter or another table
 */
record SourceDependencies(
    Set<Source> sources, Set<SeriesScan> scans, long aheadMillis, boolean unsteady) {
  static final SourceDependencies NONE = new SourceDependencies(Set.of(), Set.of(), 0, false);

  static SourceDependencies of(Source source) {
    return new SourceDependencies(Set.of(source), Set.of(), 0, false);
  }

  static SourceDependencies of(RelNode rel, List<SourceDependencies> inputs) {
    Set<Source> sources = new LinkedHashSet<>();
    Set<SeriesScan> scans = new HashSet<>();
    long aheadMillis = 0;
    boolean unsteady =
        rel instanceof TableScan
            || (rel instanceof TableFunctionScan && inputs.isEmpty())
            || rel instanceof Sample
            || Dependence.of(rel) == Dependence.CALL;
    for (SourceDependencies input : inputs) {
      sources.addAll(input.sources);
      scans.addAll(input.scans);
      aheadMillis = Math.max(aheadMillis, input.aheadMillis);
      unsteady |= input.unsteady;
    }
    Slice slice = rel instanceof Sliced sliced ? sliced.slice() : null;
    if (slice != null) {
      aheadMillis = beyond(aheadMillis, slice.span());
    } else if (rel instanceof Subquery subquery) {
      aheadMillis = beyond(aheadMillis, subquery.span());
    }
    return new SourceDependencies(sources, scans, aheadMillis, unsteady);
  }

  private static long beyond(long aheadMillis, Span span) {
    return span.at() != null || aheadMillis == Span.FOREVER
        ? Span.FOREVER
        : Math.max(0, TimeLimits.plus(aheadMillis, span.endMillis()));
  }

  SourceDependencies withScans(Set<SeriesScan> others) {
    return new SourceDependencies(sources, others, aheadMillis, unsteady);
  }

  /** Returns how many series the widest of its scans reads. */
  int series() {
    int most = 0;
    for (SeriesScan scan : scans) {
      most = Math.max(most, scan.size());
    }
    return most;
  }

  /** Returns the time of the oldest row ever taken, or the largest long if there is none. */
  long firstTime() {
    return sources.stream().mapToLong(Source::firstTime).min().orElse(Long.MAX_VALUE);
  }

  /**
   * Returns the time of the newest row ever taken, or {@link TimeLimits#NEVER} if there is none.
   */
  long lastTime() {
    return sources.stream().mapToLong(Source::lastTime).max().orElse(TimeLimits.NEVER);
  }
}
