package io.asap.server.query;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.asap.accuracy.Target;
import io.asap.engine.LiveWorkload;
import io.asap.engine.PreparedQuery;
import io.asap.plan.PlannedQuery;
import io.asap.promql.LoweredPromql;
import io.asap.promql.PromqlFrontend;
import io.asap.promql.PromqlOptions;
import io.asap.promql.ResultType;
import io.asap.runtime.AttachedQuery;
import io.asap.server.api.ServerOptions;
import io.asap.server.ingest.Footprint;
import io.asap.workload.InputException;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.jspecify.annotations.Nullable;

/** The queries that were asked lately, so that a repeated one is neither parsed nor planned. */
public final class Statements {
  /** Finds, among other things, each query that uses the bounds or the step of its range. */
  private static final Pattern RANGE_FUNCTION =
      Pattern.compile("(?i)\\b(?:start|end|step|range)\\s*[(#]");

  private static final int UNPLANNED = 500;

  /** A longer text counts as several, because its plan is larger. */
  private static final int USUAL_LENGTH = 1000;

  private final LiveWorkload live;
  private final Target defaultTarget;
  private final DataContext bounds;
  private final LoadingCache<Key, Statement> cache;

  /** A query that is ready to be evaluated. */
  record Statement(ResultType type, Footprint footprint, Supplier<PreparedQuery> prepared) {
    /** Plans the query, unless that has been done. */
    PreparedQuery prepare() {
      return prepared.get();
    }
  }

  private record Key(String text, PromqlOptions options) {}

  public Statements(LiveWorkload live, Target defaultTarget, ServerOptions.Limits limits) {
    this.live = live;
    this.defaultTarget = defaultTarget;
    // An operand may have a row for each series, however few points the answer has.
    this.bounds =
        DataContexts.of(Map.of(AttachedQuery.MAX_ROWS, Math.max(limits.points(), limits.series())));
    this.cache =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(UNPLANNED + 2L * live.plan().queries().size())
            .<Key, Statement>weigher((key, statement) -> 1 + key.text.length() / USUAL_LENGTH)
            .softValues()
            .build(CacheLoader.from(this::translate));
  }

  /**
   * Returns a query as it is asked over a range of times, or at one if that is null.
   *
   * @throws InputException if it is invalid or not supported
   */
  Statement get(String text, long lookbackMillis, PromqlOptions.@Nullable Range range) {
    PromqlOptions options = PromqlOptions.DEFAULT.withLookbackMillis(lookbackMillis);
    if (range != null && RANGE_FUNCTION.matcher(text).find()) {
      options = options.withRange(range.startMillis(), range.endMillis(), range.stepMillis());
    }
    try {
      return cache.getUnchecked(new Key(text, options));
    } catch (UncheckedExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw e;
    }
  }

  /** Prepares the workload's own queries, so that their first askers need not wait. */
  public void preparePlanned() {
    for (PlannedQuery planned : live.plan().queries()) {
      try {
        get(planned.query().text(), PromqlOptions.DEFAULT.lookbackMillis(), null).prepare();
      } catch (InputException e) {
        // It is SQL, which this API does not serve.
      }
      if (Thread.currentThread().isInterrupted()) {
        return;
      }
    }
  }

  private Statement translate(Key key) {
    LoweredPromql query = new PromqlFrontend(key.options).translate(key.text);
    return new Statement(
        query.type(),
        Footprint.of(query.rel()),
        Suppliers.memoize(
            () ->
                live.prepare(
                    query.rel(), live.targetOf(query.rel()).orElse(defaultTarget), bounds)));
  }
}
