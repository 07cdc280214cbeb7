package io.asap.runtime.storage;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.batch.SlotTable;
import io.asap.runtime.batch.TimeLimits;
import io.asap.series.Labels;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * The series of a store at one moment: their labels, the samples in memory, and which pages have
 * the others. Taking it copies no sample, and any thread may write it while the store goes on.
 */
public final class SeriesSnapshot {
  private static final int BATCH_SERIES = 1024;

  private record Entry(Labels labels, Head head, int size) {}

  private final List<Entry> entries = new ArrayList<>();

  public SeriesSnapshot(SeriesStore store) {
    for (Series series : store.all()) {
      entries.add(new Entry(series.labels(), series.head(), series.head().size()));
    }
  }

  /** Returns the way to find the position of a series' labels, or -1 if there is no such series. */
  public ToIntFunction<Map<String, String>> positions() {
    SlotTable table = new SlotTable(entries.size() + 1);
    for (int i = 0; i < entries.size(); i++) {
      table.add(entries.get(i).labels, SlotTable.hash(entries.get(i).labels), i);
    }
    return labels -> table.find(labels, SlotTable.hash(labels));
  }

  public void write(Encoder out) {
    Object2IntMap<String> symbols = new Object2IntOpenHashMap<>();
    Object2IntMap<PageList> lists = new Object2IntOpenHashMap<>();
    SampleRun buffer = new SampleRun();
    Consumer<String> writeText = out::writeString;
    out.writeEach(
        Lists.partition(entries, BATCH_SERIES),
        batch -> {
          Page.of(
                  batch.stream()
                      .map(it -> it.head.packed(TimeLimits.NEVER, it.size, buffer))
                      .toList())
              .write(out);
          for (Entry entry : batch) {
            out.writeLong(entry.labels.size());
            for (int i = 0; i < entry.labels.size(); i++) {
              writeOnce(entry.labels.name(i), symbols, writeText, out);
              writeOnce(entry.labels.value(i), symbols, writeText, out);
            }
          }
          for (Entry entry : batch) {
            SealedSamples sealed = entry.head.sealed;
            out.writeBoolean(sealed != null);
            if (sealed != null) {
              writeOnce(sealed.pages(), lists, pages -> pages.write(out), out);
              out.writeLong(sealed.slot());
              out.writeLong(sealed.oldest() - sealed.pages().first());
              out.writeLong(sealed.newest() - sealed.oldest());
            }
          }
        });
  }

  /** Writes a value's number, and the value itself if that is new. */
  private static <T> void writeOnce(
      T value, Object2IntMap<T> numbers, Consumer<T> writer, Encoder out) {
    int number = numbers.getOrDefault(value, numbers.size());
    out.writeLong(number);
    if (number == numbers.size()) {
      numbers.put(value, number);
      writer.accept(value);
    }
  }

  private static <T> T readOnce(List<T> known, Supplier<T> reader, Decoder in) {
    int number = in.readInt();
    if (number == known.size()) {
      known.add(reader.get());
    }
    return known.get(number);
  }

  /** Gives an empty store the series that it has a use for, and returns the labels of all. */
  public static List<Labels> restore(Decoder in, SeriesStore store) {
    List<Labels> all = new ArrayList<>();
    List<String> symbols = new ArrayList<>();
    List<PageList> lists = new ArrayList<>();
    Map<PageList, SeriesGroup> groups = new HashMap<>();
    Supplier<String> readText = in::readString;
    Supplier<SeriesSealer> sealer =
        () -> requireNonNull(store.sealer(), "the checkpoint refers to sealed chunks");
    Supplier<PageList> readPages = () -> PageList.read(in, sealer.get().chunks);
    for (int batches = in.readInt(); batches > 0; batches--) {
      Page samples = Page.read(in);
      int first = all.size();
      for (int i = 0; i < samples.slots(); i++) {
        String[] pairs = new String[2 * in.readInt()];
        for (int at = 0; at < pairs.length; at++) {
          pairs[at] = readOnce(symbols, readText, in);
        }
        all.add(Labels.of(pairs));
      }
      for (int i = 0; i < samples.slots(); i++) {
        SealedSamples sealed =
            in.readBoolean() ? readSealed(readOnce(lists, readPages, in), in) : null;
        if (store.takes(all.get(first + i))) {
          Series series = store.create(all.get(first + i));
          series.restore(samples.chunks(i), sealed);
          if (sealed != null) {
            groups
                .computeIfAbsent(sealed.pages(), pages -> sealer.get().newGroup(pages, series))
                .put(sealed.slot(), series);
          }
        }
      }
    }
    return all;
  }

  private static SealedSamples readSealed(PageList pages, Decoder in) {
    int slot = in.readInt();
    long oldest = pages.first() + in.readLong();
    return new SealedSamples(pages, slot, oldest, oldest + in.readLong());
  }
}
