package io.asap.server.query;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Ints;
import io.asap.accuracy.Target;
import io.asap.engine.Engine;
import io.asap.engine.LiveWorkload;
import io.asap.engine.PreparedQuery;
import io.asap.engine.QueryAlgebra;
import io.asap.plan.PlannedQuery;
import io.asap.promql.LoweredPromql;
import io.asap.promql.PromqlFrontend;
import io.asap.promql.PromqlOptions;
import io.asap.promql.PromqlOutline;
import io.asap.promql.ResultType;
import io.asap.series.SeriesSelector;
import io.asap.server.ingest.SamplesRead;
import io.asap.time.Schedule;
import io.asap.time.Span;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The queries that were asked lately, so that a repeated one is not parsed again and keeps its work
 * on labels. They have a share of the heap, and the least used goes when that is full.
 *
 * <p>Nor is a text parsed that differs from an earlier one only in the values of its matchers, as a
 * panel's does when somebody chooses another value of a variable.
 */
public final class Statements {
  /** Finds, among other things, each query that uses the bounds or the step of its range. */
  private static final Pattern RANGE_FUNCTION =
      Pattern.compile("(?i)\\b(?:start|end|step|range)\\s*[(#]");

  private static final long MOST_BYTES = 512 << 20;
  private static final Duration IDLE = Duration.ofMinutes(30);

  /** About what the algebra of a query takes, for each character of its text and besides. */
  private static final int BYTES_PER_CHARACTER = 100;

  private static final int BYTES_PER_QUERY = 10_000;

  private final LiveWorkload live;
  private final Target defaultTarget;
  private final PromqlOptions options;

  /** The names of the queries that the files have. */
  private final Set<String> declared;

  private final Cache<Key, Statement> cache =
      Caffeine.newBuilder()
          .maximumWeight(Math.min(MOST_BYTES, Runtime.getRuntime().maxMemory() / 8))
          .<Key, Statement>weigher((key, statement) -> Ints.saturatedCast(statement.weighedBytes))
          .expireAfterAccess(IDLE)
          .executor(Runnable::run)
          .build();

  /** By the outline of a text, the last that was parsed. */
  private final Cache<Key, Model> models =
      Caffeine.newBuilder()
          .maximumWeight(Math.min(MOST_BYTES, Runtime.getRuntime().maxMemory() / 8) / 4)
          .<Key, Model>weigher((key, model) -> model.bytes)
          .expireAfterAccess(IDLE)
          .executor(Runnable::run)
          .build();

  private record Key(String text, PromqlOptions options) {
    LoweredPromql lower() {
      return new PromqlFrontend(options).translate(text);
    }

    int bytes() {
      return BYTES_PER_QUERY + BYTES_PER_CHARACTER * text.length();
    }
  }

  /** What a text means. */
  private record Meaning(ResultType type, SamplesRead samples, QueryAlgebra algebra) {}

  private record Model(PromqlOutline text, Meaning meaning, int bytes) {}

  /** A query that is ready to be evaluated. */
  final class Statement {
    final ResultType type;
    final SamplesRead samples;
    final PreparedQuery query;
    final ResultWriter writer = new ResultWriter();

    /** The schedules of the files' queries that it is a binding or a view of. */
    final List<Schedule> declaredSchedules;

    /** Whether a plan could serve it again and again. */
    final boolean isPlannable;

    private final Key key;
    private final boolean readsRange;
    private volatile long weighedBytes;

    private Statement(Key key, Meaning meaning, boolean readsRange) {
      this.key = key;
      this.type = meaning.type;
      this.samples = meaning.samples;
      this.query = live.prepareAsPlanned(meaning.algebra, defaultTarget);
      this.readsRange = readsRange;
      this.declaredSchedules =
          query.identity().planned().stream()
              .filter(planned -> declared.contains(planned.name()))
              .map(Query::schedule)
              .toList();
      this.isPlannable =
          !readsRange
              && key.options.equals(options)
              && !samples.spans().isEmpty()
              && samples.spans().values().stream().allMatch(Span::slides);
      this.weighedBytes = bytes();
    }

    private long bytes() {
      return key.bytes() + query.bytes() + writer.bytes();
    }

    /** Counts what an evaluation has made it hold. */
    void weigh() {
      long bytes = bytes();
      if (Math.abs(bytes - weighedBytes) > weighedBytes / 8) {
        weighedBytes = bytes;
        cache.asMap().replace(key, this, this);
      }
    }
  }

  public Statements(LiveWorkload live, Engine files) {
    this.live = live;
    this.defaultTarget = files.defaultTarget();
    this.options = files.promqlOptions();
    this.declared = files.workload().queries().stream().map(Query::name).collect(toImmutableSet());
  }

  /** Returns the meaning that the plan gives to PromQL. */
  public PromqlOptions options() {
    return options;
  }

  /**
   * Returns a query as it is asked over a range of times, or at one if that is null.
   *
   * @throws InputException if it is invalid or not supported
   */
  Statement get(String text, long lookbackMillis, PromqlOptions.@Nullable Range range) {
    Key key = new Key(text, options.withLookbackMillis(lookbackMillis));
    Statement known = cache.getIfPresent(key);
    if (known != null && (range == null || !known.readsRange)) {
      return known;
    }
    Optional<PromqlOutline> split = known == null ? PromqlOutline.of(text) : Optional.empty();
    Meaning meaning = split.isPresent() ? bound(key, split.get()) : null;
    boolean readsRange = meaning == null && RANGE_FUNCTION.matcher(text).find();
    if (readsRange && range != null) {
      key =
          new Key(
              text,
              key.options.withRange(range.startMillis(), range.endMillis(), range.stepMillis()));
      known = cache.getIfPresent(key);
      if (known != null) {
        return known;
      }
    }
    if (meaning == null) {
      LoweredPromql lowered = key.lower();
      meaning =
          new Meaning(lowered.type(), SamplesRead.of(lowered.rel()), live.algebraOf(lowered.rel()));
      // Whether a selector without a name is valid depends on its values.
      if (split.isPresent()
          && !readsRange
          && !split.get().matchers().isEmpty()
          && meaning.samples.spans().keySet().stream().allMatch(SeriesSelector::isNamed)) {
        models.put(
            new Key(split.get().outline(), key.options),
            new Model(split.get(), meaning, key.bytes()));
      }
    }
    Statement statement = new Statement(key, meaning, readsRange);
    cache.put(key, statement);
    return statement;
  }

  /** Returns what a text means, if that follows from an earlier one of its outline. */
  private @Nullable Meaning bound(Key key, PromqlOutline text) {
    Model model = models.getIfPresent(new Key(text.outline(), key.options));
    if (model == null) {
      return null;
    }
    Meaning like = model.meaning;
    return model
        .text
        .bindingTo(text)
        .map(
            binding ->
                new Meaning(
                    like.type,
                    like.samples.bind(binding),
                    like.algebra.bind(binding, () -> key.lower().rel())))
        .orElse(null);
  }

  /** Prepares the workload's own queries, so that their first askers need not wait. */
  public void preparePlanned() {
    for (PlannedQuery planned : live.plan().queries()) {
      try {
        get(planned.query().text(), options.lookbackMillis(), null);
      } catch (InputException e) {
        // It is SQL, which this API does not serve.
      }
      if (Thread.currentThread().isInterrupted()) {
        return;
      }
    }
  }

  /** Returns about how many bytes the queries and their finished steps take. */
  public long bytes() {
    return cache.policy().eviction().orElseThrow().weightedSize().orElseThrow()
        + models.policy().eviction().orElseThrow().weightedSize().orElseThrow()
        + live.cachedBytes();
  }
}
