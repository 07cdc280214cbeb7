package io.asap.family.topk;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Domain;
import io.asap.family.Footprint;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.family.SummaryState;
import io.asap.function.Statistic;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Weighted top-k, from a Count-Min table and a heap of the heaviest items. A score is never too
 * low, and exceeds the true one by more than e/width of the total weight with probability e^-depth.
 *
 * <p>An item in the heap adds up its own weight, and passes it to the table only when it is pushed
 * out. So the table holds no more than a plain Count-Min would, and is not made until the heap is
 * full. The heap's least score never falls, and no item outside the heap weighs more.
 *
 * <p>States do not merge: an item that is heavy over two windows may be in the heap of neither.
 */
public final class CountMin extends TopKFamily {
  private static final String WIDTH = "width";
  private static final String DEPTH = "depth";

  /** At a confidence of 0.99, the depths suit 1,600 items, 4 million, 10^10 and 10^13. */
  private static final ImmutableList<Parameters> SIZES =
      DoubleStream.of(0.04, 0.02, 0.01, 0.005, 0.003, 0.002, 0.001, 0.0005)
          .mapToObj(error -> (int) Math.ceil(Math.E / error))
          .flatMap(
              width ->
                  Stream.of(12, 20, 28, 36)
                      .map(depth -> new Parameters(ImmutableMap.of(WIDTH, width, DEPTH, depth))))
          .collect(toImmutableList());

  private static final int STATE_BYTES = 5 * Footprint.OBJECT;

  /** An entry, with its places in the map and in the heap. */
  private static final int ENTRY_BYTES = 3 * Footprint.OBJECT;

  public CountMin() {
    super("count-min", Merging.NEVER);
  }

  @Override
  public List<Parameters> sizes() {
    return SIZES;
  }

  @Override
  public boolean answers(Statistic statistic, RelDataType argumentType) {
    return statistic instanceof Statistic.TopK && Domain.of(argumentType).isNumeric();
  }

  @Override
  double error(Parameters parameters) {
    return Math.E / parameters.get(WIDTH).intValue();
  }

  @Override
  double failureProbability(Parameters parameters) {
    return Math.exp(-parameters.get(DEPTH).intValue());
  }

  @Override
  public States create(Parameters parameters) {
    return States.of(() -> new Heaviest(parameters));
  }

  @Override
  public double bytes(Parameters parameters, double rows) {
    int capacity = capacity(parameters);
    return STATE_BYTES
        + Math.min(rows, capacity) * (ENTRY_BYTES + Item.TYPICAL_BYTES)
        + (rows <= capacity ? 0 : Counters.bytes(parameters));
  }

  /** An item in the heap. */
  private static final class Entry {
    final Item item;
    double score;

    /** The part of its weight that the table has not seen. */
    double pending;

    /** The score by which the heap has placed it, which may have risen since. */
    double placed;

    Entry(Item item, double score, double pending) {
      this.item = item;
      this.score = score;
      this.pending = pending;
      this.placed = score;
    }
  }

  private final class Heaviest implements SummaryState<Heaviest> {
    private final Parameters parameters;
    private final int capacity;
    private final Map<Item, Entry> entries = new LinkedHashMap<>();
    private final PriorityQueue<Entry> heap =
        new PriorityQueue<>(Comparator.comparingDouble(entry -> entry.placed));
    private @Nullable Counters counters;
    private double total;
    private long refused;

    Heaviest(Parameters parameters) {
      this.parameters = parameters;
      this.capacity = capacity(parameters);
    }

    @Override
    public void addObject(Object value) {
      List<?> arguments = (List<?>) value;
      Number number = (Number) Util.last(arguments);
      double weight = number == null ? 0 : number.doubleValue();
      if (weight < 0 || Double.isNaN(weight)) {
        refused++;
        return;
      }
      // An infinite weight takes its item to the top, and stays out of the table and the total.
      double finite = Double.isInfinite(weight) ? 0 : weight;
      total += finite;
      Item item = new Item(Util.skipLast(arguments));
      Entry entry = entries.get(item);
      if (entry != null) {
        entry.score = number == null ? entry.score : Math.max(0, entry.score) + weight;
        entry.pending += finite;
      } else if (entries.size() < capacity) {
        admit(new Entry(item, number == null ? TopItems.NO_SCORE : weight, finite));
      } else {
        if (counters == null) {
          counters = new Counters(parameters);
        }
        double estimate = Math.max(weight, counters.add(item, finite));
        if (number != null && estimate > lightest().score) {
          Entry evicted = heap.remove();
          entries.remove(evicted.item);
          counters.add(evicted.item, evicted.pending);
          admit(new Entry(item, estimate, 0));
        }
      }
    }

    private void admit(Entry entry) {
      entries.put(entry.item, entry);
      heap.add(entry);
    }

    /** Scores only rise, so an entry need not move until it comes to the top of the heap. */
    private Entry lightest() {
      while (heap.element().placed < heap.element().score) {
        Entry risen = heap.remove();
        risen.placed = risen.score;
        heap.add(risen);
      }
      return heap.element();
    }

    @Override
    public void merge(Heaviest source) {
      throw new UnsupportedOperationException("count-min states do not merge");
    }

    @Override
    public TopItems read(Statistic statistic, ReadContext context) {
      TopItems top =
          TopItems.of(
              entries.values().stream().map(entry -> TopItems.Scored.of(entry.item, entry.score)),
              ((Statistic.TopK) statistic).k(),
              error(parameters) * total,
              counters == null ? OptionalDouble.empty() : OptionalDouble.of(lightest().score));
      if (refused == 0) {
        return top;
      }
      context.warn(
          "a top-k left out weights that are negative or NaN, so its bound does not hold;"
              + " filter them out, or ask for an exact answer");
      return new TopItems(top.items(), Double.POSITIVE_INFINITY, false);
    }

    @Override
    public void write(Encoder out) {
      out.writeDouble(total);
      out.writeLong(refused);
      out.writeEach(
          entries.values(),
          entry -> {
            out.writeValues(entry.item.columns());
            out.writeDouble(entry.placed);
            out.writeDouble(entry.pending);
            out.writeDouble(entry.score);
          });
      // The heap's own order decides which of two equal scores is pushed out.
      out.writeEach(heap, entry -> out.writeValues(entry.item.columns()));
      out.writeBoolean(counters != null);
      if (counters != null) {
        Arrays.stream(counters.cells).forEach(out::writeDouble);
      }
    }

    @Override
    public void restore(Decoder in) {
      total = in.readDouble();
      refused = in.readLong();
      in.readEach(
          () -> {
            Entry entry = new Entry(new Item(in.readValues()), in.readDouble(), in.readDouble());
            entry.score = in.readDouble();
            entries.put(entry.item, entry);
          });
      in.readEach(() -> heap.add(requireNonNull(entries.get(new Item(in.readValues())))));
      if (in.readBoolean()) {
        counters = new Counters(parameters);
        Arrays.setAll(counters.cells, cell -> in.readDouble());
      }
    }

    @Override
    public long bytes() {
      return STATE_BYTES
          + entries.keySet().stream().mapToLong(item -> ENTRY_BYTES + item.bytes()).sum()
          + (counters == null ? 0 : Counters.bytes(parameters));
    }
  }

  /** The table. Each row takes its own number from a generator that the item's hash seeds. */
  private static final class Counters {
    private final int width;
    private final double[] cells;

    Counters(Parameters parameters) {
      this.width = parameters.get(WIDTH).intValue();
      this.cells = new double[cellCount(parameters)];
    }

    static long bytes(Parameters parameters) {
      return Footprint.OBJECT + Footprint.array(cellCount(parameters), Double.BYTES);
    }

    private static int cellCount(Parameters parameters) {
      return parameters.get(WIDTH).intValue() * parameters.get(DEPTH).intValue();
    }

    /** Adds weight to an item, and returns the most that it has been given in all. */
    double add(Item item, double weight) {
      SplittableRandom columns = new SplittableRandom(item.fingerprint());
      double estimate = Double.POSITIVE_INFINITY;
      for (int row = 0; row < cells.length; row += width) {
        int cell = row + (int) (((columns.nextLong() >>> 32) * width) >>> 32);
        cells[cell] += weight;
        estimate = Math.min(estimate, cells[cell]);
      }
      return estimate;
    }
  }
}
