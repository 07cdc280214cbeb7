package io.asap.family.distinct;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.ColumnValues;
import io.asap.family.Domain;
import io.asap.family.Footprint;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.StateStep;
import io.asap.family.States;
import io.asap.family.SummaryState;
import io.asap.family.UnboundedFamily;
import io.asap.function.Statistic;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The set of values, for an exact COUNT(DISTINCT). Numbers that compare equal are one value. */
public final class DistinctValues extends UnboundedFamily {
  /** A hash table's node and its share of the buckets. */
  private static final int ENTRY_BYTES = Footprint.OBJECT + 2 * Footprint.REFERENCE;

  public DistinctValues() {
    super("distinct-values", Merging.OVERLAPPING, ENTRY_BYTES + Footprint.BOX);
  }

  @Override
  public boolean computes(Statistic statistic, Domain domain) {
    return statistic == Statistic.Plain.COUNT_DISTINCT;
  }

  @Override
  public double nanos(StateStep step) {
    return switch (step) {
      case OPEN -> 61.7;
      case ADD -> 15.5;
      case ADD_ITEM -> 41.3;
      case MERGE -> 56.5;
      case MERGE_ITEM -> 28.7;
      case READ -> 15;
      case READ_ITEM -> 0.106;
      default -> 0;
    };
  }

  @Override
  public States create(Parameters parameters) {
    return States.of(Members::new);
  }

  @Override
  public Optional<List<Integer>> itemOf(List<Integer> arguments) {
    return Optional.of(arguments);
  }

  private static final class Members implements SummaryState<Members> {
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
