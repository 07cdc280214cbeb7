package io.asap.server.ingest;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.protobuf.InvalidProtocolBufferException;
import io.asap.series.Labels;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Turns the encoded labels of a series into the series. A sender repeats the same bytes with every
 * sample, so each spelling is decoded once, and then found by a hash with a secret seed.
 *
 * <p>Any thread may {@linkplain #read read}, and takes no lock. One thread at a time may do the
 * rest. A reader may miss a new entry or find one that has gone, which {@link #resolve} puts right.
 */
public final class SeriesDictionary {
  private static final int FIRST_SLOTS = 1024;

  /** Enough for a few replicas. Further spellings are decoded each time. */
  private static final int SPELLINGS_PER_SERIES = 6;

  private final Hasher128 hasher = Hashing.xxh3_128(new SecureRandom().nextLong());
  private final Interner<String> strings = Interners.newWeakInterner();
  private final Set<String> exclusiveLabels;
  private final Labels externalLabels;
  private final @Nullable String replicaLabel;

  /** Open addressing, at most half full. A table only gains entries until it is replaced. */
  private volatile @Nullable LabelEncoding[] slots = new LabelEncoding[FIRST_SLOTS];

  private int size;
  private int seriesCount;

  /** Creates one that takes a sender's external labels and its replica label off each series. */
  public SeriesDictionary(SenderLabels labels) {
    this.externalLabels = labels.external();
    this.replicaLabel = labels.replica();
    this.exclusiveLabels = labels.exclusive();
  }

  /**
   * Returns what the label fields in a part of a message spell. It adds nothing.
   *
   * @param previous the one before in the message. A sender keeps to its order, so this mostly
   *     saves the cache misses of a look into the table.
   */
  LabelEncoding read(byte[] message, int from, int to, @Nullable LabelEncoding previous)
      throws IOException {
    HashValue128 hash = hasher.hashBytesTo128Bits(message, from, to - from);
    long low = hash.getLeastSignificantBits();
    long high = hash.getMostSignificantBits();
    LabelEncoding guess = previous == null ? null : previous.next;
    if (guess != null && guess.low == low && guess.high == high && guess.listed) {
      return guess;
    }
    LabelEncoding known = find(low, high);
    if (previous != null) {
      previous.next = known;
    }
    return known != null ? known : decode(message, from, to, low, high);
  }

  private LabelEncoding decode(byte[] message, int from, int to, long low, long high)
      throws IOException {
    Map<String, String> labels = new HashMap<>();
    boolean valid = readLabels(message, from, to, labels);
    String replica = Objects.requireNonNullElse(labels.remove(replicaLabel), "");
    for (int i = 0; i < externalLabels.size(); i++) {
      labels.remove(externalLabels.name(i), externalLabels.value(i));
    }
    if (labels.keySet().removeAll(exclusiveLabels)) {
      replica = LabelEncoding.FOREIGN;
    }
    Labels own = Labels.copyOf(labels);
    if (!valid || own.get(Labels.NAME) == null) {
      return new SentSeries(low, high, own, false);
    }
    SentSeries series = seriesOf(own);
    return series.low == low && series.high == high
        ? series
        : new LabelEncoding.Alias(low, high, series, replica);
  }

  private boolean readLabels(byte[] message, int from, int to, Map<String, String> labels)
      throws IOException {
    try {
      for (Map.Entry<String, String> label : RemoteProtocol.labels(message, from, to)) {
        if (labels.put(intern(label.getKey()), intern(label.getValue())) != null) {
          return false;
        }
      }
      return !labels.containsKey("");
    } catch (InvalidProtocolBufferException e) {
      return false;
    }
  }

  String intern(String text) {
    return strings.intern(text);
  }

  /** Returns the series that has just these labels. It adds nothing. */
  SentSeries seriesOf(Labels labels) {
    HashValue128 hash = hasher.hashBytesTo128Bits(RemoteProtocol.spell(labels));
    long low = hash.getLeastSignificantBits();
    // An earlier run may have kept labels that are now taken off, so these bytes mean another.
    long high = hash.getMostSignificantBits() + (hasSendersLabel(labels) ? 1 : 0);
    return find(low, high) instanceof SentSeries known
        ? known
        : new SentSeries(low, high, labels, true);
  }

  private boolean hasSendersLabel(Labels labels) {
    for (int i = 0; i < externalLabels.size(); i++) {
      if (externalLabels.value(i).equals(labels.get(externalLabels.name(i)))) {
        return true;
      }
    }
    return (replicaLabel != null && labels.get(replicaLabel) != null)
        || exclusiveLabels.stream().anyMatch(labels::containsKey);
  }

  private @Nullable LabelEncoding find(long low, long high) {
    @Nullable LabelEncoding[] table = slots;
    int mask = table.length - 1;
    for (int slot = (int) low & mask; ; slot = (slot + 1) & mask) {
      LabelEncoding entry = table[slot];
      if (entry == null || (entry.low == low && entry.high == high)) {
        return entry;
      }
    }
  }

  /** Returns the series of a spelling: the dictionary's own, if it has one by now. */
  SentSeries resolve(LabelEncoding spelling) {
    SentSeries series = spelling.series();
    return !series.listed
            && series.valid
            && find(series.low, series.high) instanceof SentSeries known
        ? known
        : series;
  }

  /** Keeps a spelling and the series that it was {@linkplain #resolve resolved} to. */
  void add(LabelEncoding spelling, SentSeries series) {
    if (!series.listed) {
      insert(series);
      seriesCount++;
    }
    if (!spelling.listed
        && size < (long) SPELLINGS_PER_SERIES * seriesCount
        && find(spelling.low, spelling.high) == null) {
      insert(new LabelEncoding.Alias(spelling.low, spelling.high, series, spelling.replica()));
    }
  }

  private void insert(LabelEncoding spelling) {
    if (2 * (size + 1) > slots.length) {
      rehash(2 * slots.length);
    }
    place(slots, spelling);
    spelling.listed = true;
    size++;
  }

  private static void place(@Nullable LabelEncoding[] table, LabelEncoding spelling) {
    int mask = table.length - 1;
    int slot = (int) spelling.low & mask;
    while (table[slot] != null) {
      slot = (slot + 1) & mask;
    }
    table[slot] = spelling;
  }

  private void rehash(int capacity) {
    @Nullable LabelEncoding[] table = new LabelEncoding[capacity];
    for (LabelEncoding entry : slots) {
      if (entry != null && entry.listed) {
        place(table, entry);
      }
    }
    slots = table;
  }

  /** Shows a test each series once, and frees those that pass it, with their spellings. */
  void removeIf(Predicate<SentSeries> expired) {
    int before = seriesCount;
    for (LabelEncoding entry : slots) {
      if (entry instanceof SentSeries series && expired.test(series)) {
        series.listed = false;
        seriesCount--;
      }
    }
    if (seriesCount < before) {
      for (LabelEncoding entry : slots) {
        if (entry != null && !entry.series().listed) {
          entry.listed = false;
          entry.next = null;
          size--;
        }
      }
      rehash(Math.max(FIRST_SLOTS, 4 * Integer.highestOneBit(size)));
    }
  }

  int seriesCount() {
    return seriesCount;
  }

  /** Reads a write request, keeps its series, and returns how many samples it has. */
  public int learn(byte[] request, WriteBatch batch) {
    RemoteProtocol.readWriteRequest(request, Integer.MAX_VALUE, this, batch);
    for (int run = 0; run < batch.runs; run++) {
      add(batch.spellings[run], resolve(batch.spellings[run]));
    }
    return batch.size;
  }
}
