package io.asap.runtime.dataflow;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.storage.MetricSource;
import io.asap.runtime.storage.Series;
import io.asap.runtime.storage.SeriesStore;
import io.asap.runtime.storage.Source;
import io.asap.runtime.window.Chain;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.series.SeriesSelector;
import io.asap.time.Grid;
import io.asap.time.Interval;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Replaces past samples by those of a system that knows better, however old they are. Only the
 * thread that writes may change anything with it.
 *
 * <p>The raw samples of a selector are {@linkplain #replace replaced} in one or more pieces, and
 * are held until the windows are {@linkplain #rebuild rebuilt} from them. A window is built from
 * all its samples, so where the raw store has let those go, the pieces must reach a {@linkplain
 * #marginMillis margin} beyond the times that are wanted:
 *
 * <pre>
 *   windows    |-------|-------|-------|-------|
 *   wanted                 (======]
 *   replaced       (======================]
 *   rebuilt            |-------|-------|
 * </pre>
 */
public final class HistoryEditor {
  /** Event time moves on by less than this between the first piece being asked for and taken. */
  private static final long SLACK_MILLIS = 300_000;

  private final Dataflow dataflow;
  private final SeriesStore store;
  private final ListMultimap<String, Reader> chains = ArrayListMultimap.create();

  public HistoryEditor(Dataflow dataflow) {
    checkState(dataflow.series().keepsEveryMetric(), "history is replaced in the raw store");
    this.dataflow = dataflow;
    this.store = dataflow.series();
    for (Map.Entry<Integer, Chain> node : dataflow.chains().entrySet()) {
      if (node.getValue().source() instanceof MetricSource source) {
        Set<LabelMatcher> matchers = ImmutableSet.copyOf(dataflow.matchers(node.getKey()));
        chains.put(
            source.name,
            new Reader(node.getValue(), source, new SeriesSelector(source.name, matchers)));
      }
    }
  }

  /** A chain of the plan, and the series that it reads. */
  private record Reader(Chain chain, MetricSource source, SeriesSelector selector) {
    List<LabelMatcher> matchers() {
      return List.copyOf(selector.matchers());
    }
  }

  private Collection<Reader> chainsOver(SeriesSelector selector) {
    return selector.isNamed()
        ? ImmutableList.copyOf(
            Iterables.concat(chains.get(selector.metric()), chains.get(MetricTable.ALL.name())))
        : chains.values();
  }

  /** Returns the series that the plan reads, for each of its readers. */
  public Set<SeriesSelector> selectors() {
    Set<SeriesSelector> selectors = new LinkedHashSet<>();
    for (MetricSource source : Iterables.filter(dataflow.sources().values(), MetricSource.class)) {
      source
          .readers()
          .forEach(matchers -> selectors.add(new SeriesSelector(source.name, matchers)));
    }
    chains.values().forEach(reader -> selectors.add(reader.selector));
    return selectors;
  }

  /** Returns the time of the oldest sample that a metric of the plan was ever given. */
  public long firstTime(SeriesSelector selector) {
    Source source = dataflow.sources().get(selector.metric());
    return source == null ? Long.MAX_VALUE : source.firstTime();
  }

  /** Returns the latest time that the plan should hold of a selector's series and does not. */
  public long lackingThrough(SeriesSelector selector) {
    long lacking =
        dataflow.sources().get(selector.metric()) instanceof MetricSource source
            ? source.lackingThrough(selector.matchers())
            : TimeLimits.NEVER;
    for (Reader reader : chainsOver(selector)) {
      if (reader.selector.metric().equals(selector.metric())
          && selector.includes(reader.selector)) {
        lacking = Math.max(lacking, reader.chain.lackingThrough(dataflow.eventTime()));
      }
    }
    return lacking;
  }

  /** Returns how far the pieces must reach beyond some wanted times, which begin after a start. */
  public long marginMillis(SeriesSelector selector, long start) {
    long margin = 0;
    for (Reader reader : chainsOver(selector)) {
      long width = reader.chain.grid().widthMillis();
      if (selector.includes(reader.selector)
          && start - width - SLACK_MILLIS <= reader.source.rawHorizon(reader.matchers())) {
        margin = Math.max(margin, width);
      }
    }
    return margin;
  }

  /** Gives the series of a selector just these samples in an interval. */
  public void replace(SeriesSelector selector, Interval interval, Map<Labels, SampleRun> samples) {
    Predicate<Labels> selected = selector.compile();
    store.pin(selected);
    if (interval.isEmpty()) {
      return;
    }
    Map<Labels, SampleRun> all = new LinkedHashMap<>(samples);
    for (Series series : store.candidates(selector.metric(), List.copyOf(selector.matchers()))) {
      if (series.overlaps(interval.start(), interval.end()) && selected.test(series.labels())) {
        all.computeIfAbsent(series.labels(), labels -> new SampleRun());
      }
    }
    store.splice(interval, all);
  }

  /** Builds the windows of the wanted times again, once those around them have been replaced. */
  public void rebuild(SeriesSelector selector, Interval replaced, Interval wanted) {
    for (Reader reader : chainsOver(selector)) {
      Grid grid = reader.chain.grid();
      Interval windows = new Interval(grid.floor(wanted.start()), grid.ceiling(wanted.end()));
      long rawAfter = reader.source.droppedThrough(reader.matchers());
      boolean isOwn = selector.includes(reader.selector);
      boolean hasSamples =
          rawAfter <= windows.start()
              || (isOwn
                  && replaced.start() <= windows.start()
                  && Math.min(windows.end(), rawAfter) <= replaced.end());
      synchronized (reader.source) {
        reader.source.changed(windows.start() + 1, windows.end());
      }
      if (hasSamples) {
        reader.chain.rebuild(windows, dataflow.eventTime());
      } else if (isOwn) {
        reader.chain.lose(windows.end());
      }
    }
    if (dataflow.sources().get(selector.metric()) instanceof MetricSource source) {
      synchronized (source) {
        source.regain(selector.matchers(), replaced);
        source.advance();
        source.changed(wanted.start() + 1, wanted.end());
      }
    }
    release();
    for (MetricSource source : store.metrics()) {
      if (!selector.isNamed() || source.name.equals(selector.metric())) {
        source.sweep();
      }
    }
  }

  /** Lets the replaced samples expire as any others, with no windows built from them. */
  public void release() {
    store.pin(labels -> false);
  }
}
