package io.asap.family.topk;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Footprint;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.family.SummaryState;
import io.asap.function.Statistic;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.util.Util;

/**
 * Counted top-k, from a Misra-Gries summary. A weight is a whole number of rows.
 *
 * <p>A state that holds over twice its capacity c is purged: it keeps its c heaviest items, and
 * takes the count of the next from each. No item loses more than that, while c + 1 items lose that
 * much. So all that an item has lost, which a score adds back, is under 1/c of the rows, however
 * many states were merged.
 */
public final class FrequentItems extends TopKFamily {
  private static final String SIZE = "size";

  private static final ImmutableList<Parameters> SIZES =
      IntStream.rangeClosed(6, 15)
          .mapToObj(bits -> Parameters.of(SIZE, 1 << bits))
          .collect(toImmutableList());

  /** A size is the length of the hash table, which then never fills. */
  private static final double PLACES_PER_ITEM = 3.5;

  public FrequentItems() {
    super("frequent-items", Merging.DISJOINT);
  }

  @Override
  public int version() {
    return 2;
  }

  @Override
  public List<Parameters> sizes() {
    return SIZES;
  }

  @Override
  public boolean answers(Statistic statistic, RelDataType argumentType) {
    return statistic instanceof Statistic.TopK top && top.counted();
  }

  @Override
  double error(Parameters parameters) {
    return PLACES_PER_ITEM / parameters.get(SIZE).intValue();
  }

  @Override
  double failureProbability(Parameters parameters) {
    return 0;
  }

  @Override
  public States create(Parameters parameters) {
    int capacity = capacity(parameters);
    double error = error(parameters);
    return States.of(() -> new Summary(capacity, error));
  }

  @Override
  public double bytes(Parameters parameters, double rows) {
    // Between two purges a state goes from its capacity to twice that.
    return Footprint.OBJECT + ItemCounts.bytes(Math.min(rows, 1.5 * capacity(parameters)));
  }

  private static final class Summary implements SummaryState<Summary> {
    private final int capacity;
    private final double error;
    private ItemCounts counts = new ItemCounts();
    private long total;

    /** The most that purges have taken from one item. */
    private long lost;

    private boolean holdsEveryItem = true;

    Summary(int capacity, double error) {
      this.capacity = capacity;
      this.error = error;
    }

    @Override
    public void addObject(Object value) {
      List<?> arguments = (List<?>) value;
      long count = ((Number) requireNonNull(Util.last(arguments))).longValue();
      counts.add(Item.keyOf(arguments, arguments.size() - 1), count);
      total += count;
      purgeIfFull();
    }

    @Override
    public void merge(Summary source) {
      if (counts.size() < source.counts.size()) {
        counts = source.counts.plus(counts);
      } else {
        counts.addAll(source.counts);
      }
      total += source.total;
      lost += source.lost;
      holdsEveryItem &= source.holdsEveryItem;
      purgeIfFull();
    }

    private void purgeIfFull() {
      if (counts.size() > 2 * capacity) {
        lost += counts.reduceTo(capacity);
        holdsEveryItem = false;
      }
    }

    @Override
    public void compact(UnaryOperator<String> shared) {
      counts.compact(shared);
    }

    @Override
    public TopItems read(Statistic statistic, ReadContext context) {
      int k = ((Statistic.TopK) statistic).k();
      // The best of the rest decides whether the first k are certified.
      long least = counts.size() > k ? counts.countOfRank(k) : 0;
      List<TopItems.Scored> leading = new ArrayList<>();
      for (int i = 0; i < counts.size(); i++) {
        if (counts.count(i) >= least) {
          leading.add(
              new TopItems.Scored(
                  Item.columnsOf(counts.item(i)), (double) (counts.count(i) + lost)));
        }
      }
      return TopItems.of(
          leading.stream(),
          k,
          error * total,
          holdsEveryItem ? OptionalDouble.empty() : OptionalDouble.of((double) lost));
    }

    @Override
    public void write(Encoder out) {
      out.writeLong(total);
      out.writeLong(lost);
      out.writeBoolean(holdsEveryItem);
      out.writeLong(counts.size());
      for (int i = 0; i < counts.size(); i++) {
        out.writeValues(Item.columnsOf(counts.item(i)));
        out.writeLong(counts.count(i));
      }
    }

    @Override
    public void restore(Decoder in) {
      total = in.readLong();
      lost = in.readLong();
      holdsEveryItem = in.readBoolean();
      for (long left = in.readLong(); left > 0; left--) {
        List<?> columns = in.readValues();
        counts.add(Item.keyOf(columns, columns.size()), in.readLong());
      }
    }

    @Override
    public long bytes() {
      return Footprint.OBJECT + counts.bytes();
    }
  }
}
