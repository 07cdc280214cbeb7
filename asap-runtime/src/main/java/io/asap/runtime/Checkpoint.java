package io.asap.runtime;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.Bytes;
import io.asap.runtime.dataflow.Dataflow;
import io.asap.runtime.dataflow.Recovery;
import io.asap.runtime.disk.ChunkStore;
import io.asap.runtime.storage.MetricSource;
import io.asap.runtime.storage.SeriesSnapshot;
import io.asap.runtime.storage.SeriesStore;
import io.asap.runtime.storage.Source;
import io.asap.runtime.window.Chain;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a runtime held at one moment. It can be restored into a runtime of the same plan or of
 * another. Taking it copies references and no rows, and any thread may write it while the runtime
 * goes on.
 *
 * <p>A checkpoint is a set of parts, each named for {@linkplain Identities what it holds}: the
 * series, a table's raw rows, a chain, a node's kept results, or what broke a declared fact. Of
 * {@linkplain ChunkStore sealed chunks} it has only the keys. A plan takes the parts that it has a
 * use for, and fills what else it needs from the raw rows. Times for which those are gone stay
 * unavailable. What is derived, such as running totals, is left out and derived again.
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

  private final Map<String, byte[]> encoded = new LinkedHashMap<>();
  private final Map<String, Consumer<Encoder>> captured = new LinkedHashMap<>();
  private final SeriesSnapshot series;
  private final @Nullable ChunkStore chunks;

  private Checkpoint(PlanRuntime runtime) {
    Dataflow dataflow = runtime.dataflow();
    dataflow.commit();
    chunks = dataflow.chunks().orElse(null);
    SeriesStore store = dataflow.series();
    series = new SeriesSnapshot(store);
    Set<Source> sources = new LinkedHashSet<>(dataflow.sources().values());
    sources.addAll(store.metrics());
    encode(
        Recovery.HEAD,
        out -> {
          out.writeLong(dataflow.eventTime());
          out.writeLong(
              sources.stream().mapToLong(Source::lastTime).reduce(dataflow.eventTime(), Math::max));
          out.writeBoolean(store.keepsEveryMetric());
          out.writeEach(
              sources.stream().filter(MetricSource.class::isInstance).toList(),
              metric -> out.writeString(metric.name));
        });
    sources.forEach(source -> captured.put(source.identity(), source.capture()));
    store.metrics().stream()
        .filter(MetricSource::hasHolds)
        .forEach(metric -> encode(Recovery.HOLDS + metric.identity(), metric::writeHolds));
    encode(Recovery.GIVEN_UP, dataflow.trimmer()::write);
    encode(Recovery.FORGOTTEN, store.forgotten()::write);
    runtime.facts().byIdentity().forEach((identity, check) -> encode(identity, check::write));

    ListMultimap<String, Chain> chains = ArrayListMultimap.create();
    dataflow.chains().forEach((node, chain) -> chains.put(runtime.identities().get(node), chain));
    chains
        .asMap()
        .forEach(
            (identity, equal) ->
                captured.put(
                    identity,
                    Collections.min(equal, Comparator.comparingLong(Chain::horizon)).capture()));
    ListMultimap<String, Consumer<Encoder>> results = ArrayListMultimap.create();
    dataflow
        .keptResults()
        .forEach((node, kept) -> results.put(runtime.identities().get(node), kept.capture()));
    results
        .asMap()
        .forEach(
            (identity, equal) ->
                captured.put(identity, out -> out.writeEach(equal, kept -> kept.accept(out))));
  }

  private void encode(String part, Consumer<Encoder> content) {
    encoded.put(part, Bytes.of(content));
  }

  /** Takes a checkpoint. It is for the thread that writes to the runtime. */
  public static Checkpoint of(PlanRuntime runtime) {
    return new Checkpoint(runtime);
  }

  /** Takes a checkpoint and writes it. */
  public static void write(PlanRuntime runtime, Writer writer) {
    of(runtime).writeTo(writer);
  }

  public void writeTo(Writer writer) {
    for (Map.Entry<String, byte[]> part : encoded.entrySet()) {
      try (OutputStream out = writer.create(part.getKey())) {
        out.write(part.getValue());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    try (Encoder out = new Encoder(writer.create(Recovery.SERIES))) {
      series.write(out);
    }
    ToIntFunction<Map<String, String>> listed = series.positions();
    captured.forEach(
        (part, content) -> {
          try (Encoder out = new Encoder(writer.create(part), listed)) {
            content.accept(out);
          }
        });
  }

  /** Restores it into a runtime that has had no rows, which then shares the sealed chunks. */
  public void restoreInto(PlanRuntime runtime) {
    Map<String, ByteArrayOutputStream> parts = new HashMap<>();
    writeTo(part -> parts.computeIfAbsent(part, name -> new ByteArrayOutputStream()));
    if (chunks != null) {
      runtime.sealInto(chunks);
    }
    restore(
        runtime,
        part ->
            Optional.ofNullable(parts.get(part))
                .map(bytes -> new ByteArrayInputStream(bytes.toByteArray())));
  }

  /**
   * Restores a checkpoint into a runtime that has had no rows. One that {@linkplain
   * PlanRuntime#keepRawRows keeps raw rows} needs the checkpoint of one that did, and sealed chunks
   * need a runtime that {@linkplain PlanRuntime#sealInto has their disk}.
   */
  public static void restore(PlanRuntime runtime, Reader reader) {
    new Recovery(runtime.dataflow(), runtime.identities(), reader::open).run(runtime.facts());
  }
}
