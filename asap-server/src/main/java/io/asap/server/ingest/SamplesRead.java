package io.asap.server.ingest;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.SetMultimap;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.series.LabelMatcher;
import io.asap.series.MetricTable;
import io.asap.series.SeriesSelector;
import io.asap.time.Interval;
import io.asap.time.Span;
import io.asap.workload.EventTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;

/** The samples that a query reads: for each selector, its times relative to the evaluation. */
public record SamplesRead(SetMultimap<SeriesSelector, Span> spans) {
  /** Some times of some series. */
  public record Read(SeriesSelector selector, Interval times) {}

  public static SamplesRead of(RelNode rel) {
    Walk walk = new Walk();
    walk.visit(rel, new Span(0, 0, null), Set.of());
    return new SamplesRead(walk.spans.build());
  }

  /** Returns what the same query reads with other matchers in the place of some. */
  public SamplesRead bind(Map<LabelMatcher, LabelMatcher> binding) {
    ImmutableSetMultimap.Builder<SeriesSelector, Span> bound = ImmutableSetMultimap.builder();
    spans.forEach(
        (selector, span) -> {
          ImmutableSet.Builder<LabelMatcher> matchers = ImmutableSet.builder();
          selector.matchers().forEach(own -> matchers.add(binding.getOrDefault(own, own)));
          bound.put(new SeriesSelector(selector.metric(), matchers.build()), span);
        });
    return new SamplesRead(bound.build());
  }

  /** Returns what the evaluations from one time through another read. */
  public List<Read> between(long first, long last) {
    List<Read> reads = new ArrayList<>(spans.size());
    spans.forEach(
        (selector, span) ->
            reads.add(
                new Read(
                    selector,
                    new Interval(span.resolve(first).start(), span.resolve(last).end()))));
    return reads;
  }

  /** Returns how far the sliding windows of a selector reach before the evaluation. */
  public long reachMillis(SeriesSelector selector) {
    return spans.get(selector).stream()
        .filter(Span::slides)
        .mapToLong(span -> -span.startMillis())
        .max()
        .orElse(0);
  }

  private static final class Walk {
    private final ImmutableSetMultimap.Builder<SeriesSelector, Span> spans =
        ImmutableSetMultimap.builder();
    private final Set<List<Object>> seen = new HashSet<>();

    void visit(RelNode rel, Span outer, Set<LabelMatcher> matchers) {
      if (!seen.add(List.of(rel, outer, matchers))) {
        return;
      }
      Span span = outer;
      if (rel instanceof TimeRange range) {
        span = within(outer, range.slice().span());
      } else if (rel instanceof Subquery steps) {
        span = within(outer, steps.span());
      } else if (rel instanceof TableScan scan
          && EventTable.of(scan).orElse(null) instanceof MetricTable metric) {
        spans.put(new SeriesSelector(metric.name(), matchers), span);
      }
      Set<LabelMatcher> own =
          rel instanceof Filter filter
              ? ImmutableSet.copyOf(LabelMatcher.in(filter.getCondition()))
              : Set.of();
      for (RelNode input : rel.getInputs()) {
        visit(input, span, own);
      }
    }

    private static Span within(Span outer, Span inner) {
      return inner.at() != null
          ? inner
          : new Span(
              outer.startMillis() + inner.startMillis(),
              outer.endMillis() + inner.endMillis(),
              outer.at());
    }
  }
}
