package io.asap.server.ingest;

import com.google.common.collect.Interners;
import com.google.common.primitives.Longs;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import io.asap.time.Interval;
import io.asap.time.Span;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * The samples that were sent but are not held, so that no answer over them passes for whole. One
 * thread at a time may change it, and any may ask.
 */
public final class Losses {
  public static final String WARNING =
      "samples that this query reads were refused or lost, so the answer may be incomplete; the"
          + " logs of this server and of its senders say why";

  private static final String LOST = "lost samples";
  private static final String HISTOGRAMS = "native histograms";
  private static final String HELD_UP = "held up";
  private static final long NOT_HELD_UP = Long.MAX_VALUE;

  /** A sender that goes on this much later than the write that had to wait has given it up. */
  private static final long GIVEN_UP_MILLIS = 90_000;

  /** The newest histogram stands for those of the next while, which saves a write for each. */
  private static final long HISTOGRAMS_AHEAD_MILLIS = 600_000;

  private final Storage storage;
  private volatile List<Loss> lost;
  private volatile List<Loss> histograms;

  /** The time of the oldest sample that a sender has been told to send again. */
  private volatile long heldUpFrom;

  private boolean announced;
  private volatile Consumer<Loss> listener = loss -> {};

  /**
   * Some times of some series.
   *
   * @param single whether the labels are those of one series. Otherwise they have only a metric's
   *     name, or nothing if any series may be meant.
   */
  public record Loss(Labels labels, boolean single, Interval times) {
    /** With more, they are told apart by metric only, and then not at all. */
    private static final int MOST = 256;

    /** Losses of the same series that lie closer than this are joined. */
    private static final long NEAR_MILLIS = 120_000;

    static Loss ofAll(Interval times) {
      return new Loss(Labels.EMPTY, false, times);
    }

    Loss ofMetric() {
      return new Loss(labels.retain(Labels.NAME::equals), false, times);
    }

    public boolean affects(SeriesSelector selector) {
      return labels.isEmpty()
          || selector.allMatchers().stream()
              .filter(matcher -> single || matcher.name().equals(Labels.NAME))
              .allMatch(matcher -> matcher.compile().test(labels));
    }

    private boolean covers(Loss other) {
      return single
          ? labels.equals(other.labels)
          : other.labels.entrySet().containsAll(labels.entrySet());
    }

    /** Adds one to a list, which stays short by growing coarser. That can only warn too often. */
    static void add(List<Loss> all, Loss loss) {
      join(all, loss, NEAR_MILLIS);
      List<UnaryOperator<Loss>> coarser =
          List.of(Loss::ofMetric, Loss::ofMetric, each -> ofAll(each.times));
      for (int i = 0; i < coarser.size() && all.size() > (i == 0 ? MOST : MOST * 3 / 4); i++) {
        List<Loss> fine = List.copyOf(all);
        all.clear();
        for (Loss each : fine) {
          join(all, coarser.get(i).apply(each), i == 0 ? NEAR_MILLIS : Span.FOREVER);
        }
      }
    }

    private static void join(List<Loss> all, Loss loss, long nearMillis) {
      for (int i = all.size() - 1; i >= 0; i--) {
        Loss known = all.get(i);
        if (known.covers(loss)
            && known.times.start() - nearMillis <= loss.times.end()
            && loss.times.start() - nearMillis <= known.times.end()) {
          all.set(i, new Loss(known.labels, known.single, known.times.hull(loss.times)));
          return;
        }
      }
      all.add(loss);
    }
  }

  Losses(Storage storage) {
    this.storage = storage;
    this.lost = storage.get(LOST).map(Losses::decode).orElseGet(() -> ofFormatOne(storage));
    this.histograms = storage.get(HISTOGRAMS).map(Losses::decode).orElse(List.of());
    this.heldUpFrom = storage.get(HELD_UP).map(Longs::fromByteArray).orElse(NOT_HELD_UP);
  }

  /** Format 1 has the times of refused samples and of gaps, each for all series together. */
  private static List<Loss> ofFormatOne(Storage storage) {
    List<Loss> all = new ArrayList<>();
    for (String name : List.of("losses", "gaps")) {
      LongBuffer ends = ByteBuffer.wrap(storage.get(name).orElse(new byte[0])).asLongBuffer();
      // One time comes before them, and one gap is all that lies before the first sample.
      for (int i = 1; i + 1 < ends.limit(); i += 2) {
        if (ends.get(i) > SentSeries.BEGINNING) {
          Loss.add(all, Loss.ofAll(new Interval(ends.get(i), ends.get(i + 1))));
        }
      }
    }
    return all;
  }

  /** Has a listener told of each loss, before the write that met it is acknowledged. */
  public void listen(Consumer<Loss> listener) {
    this.listener = listener;
  }

  void add(WriteResult result) {
    if (!result.losses.isEmpty()) {
      add(result.losses);
    }
    List<Loss> news = new ArrayList<>();
    for (Loss some : result.histograms) {
      if (histograms.stream()
          .noneMatch(
              known -> known.covers(some) && known.times.hull(some.times).equals(known.times))) {
        Interval ahead =
            new Interval(some.times.start(), some.times.end() + HISTOGRAMS_AHEAD_MILLIS);
        news.add(new Loss(some.labels, false, ahead));
      }
    }
    if (!news.isEmpty()) {
      histograms = plus(histograms, news);
      storage.put(HISTOGRAMS, encode(histograms));
    }
  }

  void add(List<Loss> more) {
    lost = plus(lost, more);
    more.forEach(listener);
    storage.put(LOST, encode(lost));
  }

  /** Adds what a replay has refused, and returns whether any of that was not known to be lost. */
  boolean addReplayed(WriteResult result) {
    boolean isNew = !plus(lost, result.losses).equals(lost);
    if (isNew) {
      add(result.losses);
    }
    return isNew;
  }

  private static List<Loss> plus(List<Loss> known, List<Loss> more) {
    List<Loss> all = new ArrayList<>(known);
    more.forEach(loss -> Loss.add(all, loss));
    return all;
  }

  /** Notes that the samples from a time on must wait, and returns whether none had to before. */
  boolean holdUp(long time) {
    if (time < heldUpFrom) {
      heldUpFrom = time;
      try {
        storage.put(HELD_UP, Longs.toByteArray(time));
      } catch (UncheckedIOException e) {
        // The folder saves it once it can be written again.
      }
    }
    boolean first = !announced;
    announced = true;
    return first;
  }

  /** Notes that a batch was taken, and returns whether the one before had to wait. */
  boolean resume(WriteBatch batch) {
    if (heldUpFrom != NOT_HELD_UP) {
      long oldest = batch.oldest();
      if (oldest > heldUpFrom + GIVEN_UP_MILLIS) {
        add(List.of(Loss.ofAll(new Interval(heldUpFrom - 1, oldest - 1))));
      }
      heldUpFrom = NOT_HELD_UP;
      storage.put(HELD_UP, Longs.toByteArray(NOT_HELD_UP));
    }
    boolean waited = announced;
    announced = false;
    return waited;
  }

  /** Returns whether a read meets samples that are lost, or have to wait. */
  public boolean touch(SamplesRead.Read read) {
    return read.times().end() >= heldUpFrom || touch(lost, read);
  }

  /** Returns whether a read meets native histograms. */
  public boolean touchHistograms(SamplesRead.Read read) {
    return touch(histograms, read);
  }

  private static boolean touch(List<Loss> all, SamplesRead.Read read) {
    for (Loss loss : all) {
      if (loss.times.start() < read.times().end()
          && read.times().start() < loss.times.end()
          && loss.affects(read.selector())) {
        return true;
      }
    }
    return false;
  }

  private static byte[] encode(List<Loss> all) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Encoder out = new Encoder(bytes)) {
      out.writeEach(
          all,
          loss -> {
            out.writeValue(loss.labels);
            out.writeBoolean(loss.single);
            out.writeLong(loss.times.start());
            out.writeLong(loss.times.end());
          });
    }
    return bytes.toByteArray();
  }

  private static List<Loss> decode(byte[] bytes) {
    Decoder in =
        new Decoder(new ByteArrayInputStream(bytes), Interners.newStrongInterner(), Labels::copyOf);
    List<Loss> all = new ArrayList<>();
    in.readEach(
        () ->
            all.add(
                new Loss(
                    in.readValue(Labels.class),
                    in.readBoolean(),
                    new Interval(in.readLong(), in.readLong()))));
    return all;
  }
}
