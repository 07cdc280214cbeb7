package io.asap.server.ingest;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.protobuf.InvalidProtocolBufferException;
import io.asap.series.Labels;
import io.asap.server.api.ServerOptions;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Turns the encoded labels of a series into the labels that queries see. A sender repeats the same
 * bytes with every sample, so each spelling is decoded once. Thread-safe.
 */
public final class SeriesNames {
  private static final int ENTRY_BYTES = 256;

  private final Labels externalLabels;
  private final @Nullable String replicaLabel;
  private final long maxBytes;
  private final Map<Spelling, Name> names = new ConcurrentHashMap<>();
  private final Interner<String> strings = Interners.newWeakInterner();
  private final AtomicLong bytes = new AtomicLong();

  /**
   * A series as one sender names it.
   *
   * @param labels without those that the sender added
   * @param replica the value of the replica label, or empty
   */
  public record Name(Labels labels, String replica, boolean valid) {}

  /** Comparable, so that spellings whose hashes collide are still found quickly. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Spelling(byte[] bytes, int from, int to, int hash)
      implements Comparable<Spelling> {
    @Override
    public int compareTo(Spelling other) {
      return Arrays.compare(bytes, from, to, other.bytes, other.from, other.to);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Spelling spelling && compareTo(spelling) == 0;
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  public SeriesNames(ServerOptions options) {
    this.externalLabels = options.externalLabels();
    this.replicaLabel = options.replicaLabel();
    this.maxBytes = options.limits().stateBytes() / 4;
  }

  /** Returns the name that the label fields in a part of a message spell. */
  public Name of(byte[] message, int from, int to) throws IOException {
    CRC32C checksum = new CRC32C();
    checksum.update(message, from, to - from);
    int hash = (int) checksum.getValue();
    Name name = names.get(new Spelling(message, from, to, hash));
    if (name == null) {
      byte[] own = Arrays.copyOfRange(message, from, to);
      name = decode(own);
      if (bytes.addAndGet(ENTRY_BYTES + (long) own.length) > maxBytes) {
        names.clear();
        bytes.set(0);
      }
      names.put(new Spelling(own, 0, own.length, hash), name);
    }
    return name;
  }

  private Name decode(byte[] fields) throws IOException {
    Map<String, String> labels = new HashMap<>();
    boolean valid = true;
    try {
      for (Map.Entry<String, String> label : RemoteProtocol.labels(fields)) {
        valid &=
            labels.put(strings.intern(label.getKey()), strings.intern(label.getValue())) == null
                && !label.getKey().isEmpty();
      }
    } catch (InvalidProtocolBufferException e) {
      valid = false;
    }
    String replica = Objects.requireNonNullElse(labels.remove(replicaLabel), "");
    externalLabels.forEach(labels::remove);
    Labels own = Labels.copyOf(labels);
    return new Name(own, replica, valid && own.get(Labels.NAME) != null);
  }
}
