package io.asap.runtime;

import io.asap.rel.Sliced;
import io.asap.rel.Subquery;
import io.asap.runtime.expression.Dependence;
import io.asap.time.Slice;
import io.asap.time.Span;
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
 * @param sources the event tables below it
 * @param aheadMillis how far beyond the evaluation time it may read them
 * @param unsteady whether it may change with no new row, as with a parameter or another table
 */
record Reach(Set<Source> sources, long aheadMillis, boolean unsteady) {
  static Reach of(Source source) {
    return new Reach(Set.of(source), 0, false);
  }

  static Reach of(RelNode rel, List<Reach> inputs) {
    Set<Source> sources = new LinkedHashSet<>();
    long aheadMillis = 0;
    boolean unsteady =
        rel instanceof TableScan
            || (rel instanceof TableFunctionScan && inputs.isEmpty())
            || rel instanceof Sample
            || Dependence.of(rel) == Dependence.CALL;
    for (Reach input : inputs) {
      sources.addAll(input.sources);
      aheadMillis = Math.max(aheadMillis, input.aheadMillis);
      unsteady |= input.unsteady;
    }
    Slice slice = rel instanceof Sliced sliced ? sliced.slice() : null;
    if (slice != null) {
      aheadMillis = beyond(aheadMillis, slice.span());
    } else if (rel instanceof Subquery subquery) {
      aheadMillis = beyond(aheadMillis, subquery.span());
    }
    return new Reach(sources, aheadMillis, unsteady);
  }

  private static long beyond(long aheadMillis, Span span) {
    return span.at() != null || aheadMillis == Span.FOREVER
        ? Span.FOREVER
        : Math.max(0, Times.plus(aheadMillis, span.endMillis()));
  }

  /** Returns the time of the oldest row ever taken, or the largest long if there is none. */
  long firstTime() {
    long first = Long.MAX_VALUE;
    for (Source source : sources) {
      first = Math.min(first, source.firstTime());
    }
    return first;
  }
}
