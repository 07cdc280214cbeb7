package io.asap.runtime;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.ListMultimap;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.dataflow.Dataflow;
import io.asap.runtime.dataflow.Results;
import io.asap.runtime.storage.MetricSource;
import io.asap.runtime.storage.SeriesStore;
import io.asap.runtime.storage.Source;
import io.asap.runtime.window.Chain;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Saves what a runtime holds, and restores it into a runtime of the same plan or of another.
 *
 * <p>A checkpoint is a set of parts, each named for {@linkplain Identities what it holds}: a
 * table's raw rows, a chain, a node's kept results, or what broke a declared fact. A plan takes the
 * parts that it has a use for, and fills what else it needs from the raw rows. Times for which
 * those are gone stay unavailable. What is derived, such as levels and running totals, is left out
 * and derived again.
 */
public final class Checkpoint {
  /** Takes the parts of a checkpoint, one after another. */
  @FunctionalInterface
  public interface Writer {
    OutputStream create(String part);
  }

  /** Finds the parts of a checkpoint. Its streams need no closing. */
  @FunctionalInterface
  public interface Reader {
    Optional<InputStream> open(String part);
  }

  private static final String HEAD = "head";
  private static final String FORGOTTEN = "forgotten metrics";
  private static final String HOLDS = "holds of ";

  private final PlanRuntime runtime;
  private final Dataflow dataflow;
  private final ListMultimap<String, Integer> chains = ArrayListMultimap.create();
  private final ListMultimap<String, Results<?>> results = ArrayListMultimap.create();

  private Checkpoint(PlanRuntime runtime) {
    this.runtime = runtime;
    this.dataflow = runtime.dataflow();
    List<String> identities = runtime.identities();
    dataflow.chains().keySet().forEach(node -> chains.put(identities.get(node), node));
    dataflow.keptResults().forEach((node, kept) -> results.put(identities.get(node), kept));
  }

  /** Writes a checkpoint as it walks the runtime, with no copy of what that holds. */
  public static void write(PlanRuntime runtime, Writer writer) {
    new Checkpoint(runtime).write(writer);
  }

  /**
   * Restores a checkpoint into a runtime that has had no rows. One that {@linkplain
   * PlanRuntime#keepRawRows keeps raw rows} needs the checkpoint of one that did.
   */
  public static void restore(PlanRuntime runtime, Reader reader) {
    Interner<Object> shared = Interners.newStrongInterner();
    new Checkpoint(runtime)
        .restore(part -> reader.open(part).map(in -> Labels.decoder(in, shared)));
  }

  private void write(Writer writer) {
    dataflow.commit();
    SeriesStore series = dataflow.series();
    Set<Source> sources = new LinkedHashSet<>(dataflow.sources().values());
    sources.addAll(series.metrics());
    write(
        writer,
        HEAD,
        out -> {
          out.writeLong(dataflow.eventTime());
          out.writeLong(
              sources.stream().mapToLong(Source::lastTime).reduce(dataflow.eventTime(), Math::max));
          out.writeBoolean(series.keepsEveryMetric());
          out.writeEach(
              sources.stream().filter(MetricSource.class::isInstance).toList(),
              metric -> out.writeString(metric.name));
        });
    sources.forEach(source -> write(writer, source.identity(), source::write));
    series.metrics().stream()
        .filter(MetricSource::hasHolds)
        .forEach(metric -> write(writer, HOLDS + metric.identity(), metric::writeHolds));
    write(writer, FORGOTTEN, series::writeForgotten);
    runtime
        .facts()
        .byIdentity()
        .forEach((identity, check) -> write(writer, identity, check::write));
    chains
        .asMap()
        .forEach(
            (identity, equal) ->
                write(
                    writer,
                    identity,
                    equal.stream()
                            .map(this::chain)
                            .min(Comparator.comparingLong(Chain::horizon))
                            .orElseThrow()
                        ::write));
    results
        .asMap()
        .forEach(
            (identity, equal) ->
                write(writer, identity, out -> out.writeEach(equal, kept -> kept.write(out))));
  }

  private Chain chain(int node) {
    return requireNonNull(dataflow.chains().get(node));
  }

  private static void write(Writer writer, String part, Consumer<Encoder> content) {
    try (Encoder out = new Encoder(writer.create(part))) {
      content.accept(out);
    }
  }

  private void restore(Function<String, Optional<Decoder>> parts) {
    checkState(
        dataflow.eventTime() == TimeLimits.NEVER
            && dataflow.sources().values().stream().allMatch(s -> s.lastTime() == TimeLimits.NEVER),
        "a checkpoint is restored before the first row");
    Decoder head = parts.apply(HEAD).orElseThrow();
    long eventTime = head.readLong();
    restoreSources(head, parts);
    runtime
        .facts()
        .byIdentity()
        .forEach((identity, check) -> parts.apply(identity).ifPresent(check::restore));

    // Results that are new to the plan are computed for their history, so chains reach back for it.
    long fillFrom = eventTime;
    for (Map.Entry<String, Results<?>> entry : results.entries()) {
      Results<?> kept = entry.getValue();
      kept.advanceTo(eventTime);
      if (!parts.apply(entry.getKey()).map(kept::restore).orElse(false)) {
        fillFrom = Math.min(fillFrom, kept.keptFrom());
      }
    }
    for (Map.Entry<String, Integer> entry : chains.entries()) {
      chain(entry.getValue())
          .restore(
              parts.apply(entry.getKey()).orElse(null),
              fillFrom,
              dataflow.matchers(entry.getValue()));
    }
    if (eventTime != TimeLimits.NEVER) {
      runtime.advanceTo(eventTime);
    }
  }

  private void restoreSources(Decoder head, Function<String, Optional<Decoder>> parts) {
    SeriesStore series = dataflow.series();
    long lastTime = head.readLong();
    boolean hasEveryMetric = head.readBoolean();
    checkArgument(
        hasEveryMetric || !series.keepsEveryMetric(), "the checkpoint lacks some metrics' samples");
    Set<String> metrics = new LinkedHashSet<>();
    head.readEach(() -> metrics.add(head.readString()));
    Set<Source> sources = new LinkedHashSet<>(dataflow.sources().values());
    metrics.stream().map(series::metric).filter(Objects::nonNull).forEach(sources::add);
    parts.apply(FORGOTTEN).ifPresent(series::restoreForgotten);
    for (Source source : sources) {
      Optional<Decoder> saved = parts.apply(source.identity());
      boolean isAll = source.name.equals(MetricTable.ALL.name());
      if (saved.isPresent()) {
        source.restore(saved.get());
      } else if (!hasEveryMetric || !(source instanceof MetricSource)) {
        source.missed(lastTime);
      } else {
        series.recall(source);
      }
      // The series of each metric are in that metric's part alone.
      for (String metric : isAll ? metrics : Set.<String>of()) {
        Decoder own =
            metric.equals(source.name)
                ? null
                : parts.apply(MetricSource.identityOf(metric)).orElseThrow();
        if (own != null) {
          ((MetricSource) source)
              .restoreFromMetric(own, saved.isEmpty(), series.metric(metric) == null);
        }
      }
      if (source instanceof MetricSource metric) {
        metric.restoreHolds(parts.apply(HOLDS + source.identity()).orElse(null));
      }
    }
  }
}
