package io.asap.family.distinct;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.ColumnValues;
import io.asap.family.Footprint;
import io.asap.family.ReadContext;
import io.asap.family.SummaryState;
import io.asap.function.Statistic;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The set of values, for an exact COUNT(DISTINCT). Numbers that compare equal are one value. */
public final class DistinctValues implements SummaryState<DistinctValues> {
  /** A hash table's node and its share of the buckets. */
  private static final int ENTRY_BYTES = Footprint.OBJECT + 2 * Footprint.REFERENCE;

  // Identifiers are mostly whole numbers, which a set of their own holds without boxes.
  private final LongSet wholes = new LongOpenHashSet(0);
  private final Set<@Nullable Object> values = new HashSet<>();

  @Override
  public void addObject(Object value) {
    if (value instanceof Long whole) {
      wholes.add(whole.longValue());
    } else {
      values.add(ColumnValues.canonical(value));
    }
  }

  @Override
  public void merge(DistinctValues source) {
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
