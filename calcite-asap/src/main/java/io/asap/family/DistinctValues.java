package io.asap.family;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.Statistic;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The set of values, for an exact COUNT(DISTINCT). Numbers that compare equal are one value. */
final class DistinctValues extends UnboundedFamily {
  static final DistinctValues INSTANCE = new DistinctValues();

  /** A hash table's node and its share of the buckets. */
  private static final int ENTRY_BYTES = Footprint.OBJECT + 2 * Footprint.REFERENCE;

  private DistinctValues() {
    super("distinct-values", Merging.OVERLAPPING, ENTRY_BYTES + Footprint.BOX);
  }

  @Override
  public States create(Parameters parameters) {
    return new ObjectStates<>(Members::new);
  }

  @Override
  public Optional<List<Integer>> itemOf(List<Integer> arguments) {
    return Optional.of(arguments);
  }

  /** Returns the one object that stands for all values that SQL holds equal to this one. */
  static @Nullable Object canonical(@Nullable Object value) {
    if (value instanceof Double number && number == 0) {
      return 0.0;
    }
    if (value instanceof Float number) {
      return number + 0.0;
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.stripTrailingZeros();
    }
    if (value instanceof Object[] fields) {
      return canonical(Arrays.asList(fields));
    }
    if (value instanceof List<?> list) {
      return list.stream().map(DistinctValues::canonical).toList();
    }
    return value;
  }

  private static final class Members implements ObjectStates.State<Members> {
    // Identifiers are mostly whole numbers, which a set of their own holds without boxes.
    private final LongSet wholes = new LongOpenHashSet(0);
    private final Set<@Nullable Object> values = new HashSet<>();

    @Override
    public void addObject(Object value) {
      if (value instanceof Long whole) {
        wholes.add(whole.longValue());
      } else {
        values.add(canonical(value));
      }
    }

    @Override
    public void merge(Members source) {
      wholes.addAll(source.wholes);
      values.addAll(source.values);
    }

    @Override
    public Object read(Statistic statistic, ReadContext context) {
      return (long) wholes.size() + values.size();
    }

    @Override
    public void write(Encoder out) {
      List<@Nullable Object> all = new ArrayList<>(values);
      all.addAll(wholes);
      out.writeValues(all);
    }

    @Override
    public void restore(Decoder in) {
      // Added one by one in the order of a larger table, they would pile up in this one.
      LongList read = new LongArrayList();
      for (Object value : in.readValues()) {
        if (value instanceof Long whole) {
          read.add(whole.longValue());
        } else {
          values.add(value);
        }
      }
      wholes.addAll(read);
    }

    @Override
    public long bytes() {
      return 5L * Footprint.OBJECT
          + 2L * Long.BYTES * wholes.size()
          + values.stream().mapToLong(value -> ENTRY_BYTES + Footprint.of(value)).sum();
    }
  }
}
