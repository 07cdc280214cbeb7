package io.asap.runtime;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.ListMultimap;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.series.MetricTable;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  private final PlanRuntime runtime;
  private final Dataflow dataflow;
  private final ListMultimap<String, Chain> chains = ArrayListMultimap.create();
  private final ListMultimap<String, Results<?>> results = ArrayListMultimap.create();

  private Checkpoint(PlanRuntime runtime) {
    this.runtime = runtime;
    this.dataflow = runtime.dataflow();
    List<String> identities = runtime.identities();
    dataflow.chains().forEach((node, chain) -> chains.put(identities.get(node), chain));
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
    new Checkpoint(runtime).restore(part -> reader.open(part).map(in -> new Decoder(in, shared)));
  }

  private void write(Writer writer) {
    dataflow.invalidate();
    Collection<Source> sources = dataflow.sources().values();
    write(
        writer,
        HEAD,
        out -> {
          out.writeLong(runtime.eventTime());
          out.writeLong(
              sources.stream().mapToLong(Source::lastTime).reduce(runtime.eventTime(), Math::max));
          out.writeBoolean(runtime.keepsRawRows());
          out.writeEach(
              sources.stream().filter(MetricSource.class::isInstance).toList(),
              metric -> out.writeString(metric.name));
        });
    sources.forEach(source -> write(writer, source.identity(), source::write));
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
                    Collections.min(equal, Comparator.comparingLong(Chain::horizon))::write));
    results
        .asMap()
        .forEach(
            (identity, equal) ->
                write(writer, identity, out -> out.writeEach(equal, kept -> kept.write(out))));
  }

  private static void write(Writer writer, String part, Consumer<Encoder> content) {
    try (Encoder out = new Encoder(writer.create(part))) {
      content.accept(out);
    }
  }

  private void restore(Function<String, Optional<Decoder>> parts) {
    checkState(
        runtime.eventTime() == Times.NEVER
            && dataflow.sources().values().stream().allMatch(s -> s.lastTime() == Times.NEVER),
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
    for (Map.Entry<String, Chain> entry : chains.entries()) {
      entry.getValue().restore(parts.apply(entry.getKey()).orElse(null), fillFrom);
    }
    if (eventTime != Times.NEVER) {
      runtime.advanceTo(eventTime);
    }
  }

  private void restoreSources(Decoder head, Function<String, Optional<Decoder>> parts) {
    long lastTime = head.readLong();
    boolean hasEveryMetric = head.readBoolean();
    checkArgument(
        hasEveryMetric || !runtime.keepsRawRows(), "the checkpoint lacks some metrics' samples");
    List<String> metrics = new ArrayList<>();
    head.readEach(() -> metrics.add(head.readString()));
    String all = MetricTable.ALL.name();
    for (String metric : metrics) {
      if (runtime.keepsRawRows()
          && !metric.equals(all)
          && !dataflow.sources().containsKey(metric)) {
        dataflow.addMetric(metric);
      }
    }
    for (Source source : dataflow.sources().values()) {
      Optional<Decoder> saved = parts.apply(source.identity());
      if (saved.isPresent()) {
        source.restore(saved.get());
      } else if (!hasEveryMetric || !(source instanceof MetricSource)) {
        source.missed(lastTime);
      } else if (source.name.equals(all)) {
        metrics.forEach(
            metric -> source.restore(parts.apply(Identities.ofMetric(metric)).orElseThrow()));
      }
    }
  }
}
