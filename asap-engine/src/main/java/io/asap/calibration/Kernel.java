package io.asap.calibration;

import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.SketchFamily;
import io.asap.family.States;
import io.asap.family.catalog.Families;
import io.asap.function.Statistic;
import io.asap.time.Span;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** A family at a middling size, with a statistic that it computes and values that it takes. */
public final class Kernel {
  /** How many values there are of each kind. */
  static final int VALUES = 1 << 15;

  private static final long[] TIMES = LongStream.range(0, VALUES).toArray();

  private record Use(Statistic statistic, SqlTypeName type) {
    boolean fits(Family family, RelDataTypeFactory types) {
      RelDataType argument = types.createSqlType(type);
      return family instanceof SketchFamily sketch
          ? sketch.answers(statistic, argument)
          : Families.exact(statistic, argument).equals(Optional.of(family));
    }
  }

  private static final List<Use> USES =
      List.of(
          new Use(Statistic.Plain.COUNT, SqlTypeName.DOUBLE),
          new Use(Statistic.Plain.SUM, SqlTypeName.DOUBLE),
          new Use(Statistic.Plain.SUM, SqlTypeName.BIGINT),
          new Use(Statistic.Plain.SUM, SqlTypeName.DECIMAL),
          new Use(Statistic.Plain.MAX, SqlTypeName.DOUBLE),
          new Use(Statistic.Plain.MAX, SqlTypeName.BIGINT),
          new Use(Statistic.Plain.VAR_POP, SqlTypeName.DOUBLE),
          new Use(Statistic.Plain.VAR_POP, SqlTypeName.DECIMAL),
          new Use(Statistic.Plain.COUNT_DISTINCT, SqlTypeName.BIGINT),
          new Use(Statistic.Sequential.LAST, SqlTypeName.DOUBLE),
          new Use(Statistic.Sequential.CURRENT, SqlTypeName.DOUBLE),
          new Use(Statistic.Sequential.CHANGES, SqlTypeName.DOUBLE),
          new Use(Statistic.Sequential.IRATE, SqlTypeName.DOUBLE),
          new Use(Statistic.Sequential.DERIV, SqlTypeName.DOUBLE),
          new Use(
              new Statistic.Change(Statistic.Change.Kind.RATE, Span.of(VALUES, 0)),
              SqlTypeName.DOUBLE),
          new Use(new Statistic.Quantile(0.9, true), SqlTypeName.DOUBLE),
          new Use(new Statistic.Quantile(0.9, false), SqlTypeName.BIGINT),
          new Use(new Statistic.TopK(10, true, false), SqlTypeName.BIGINT),
          new Use(new Statistic.Collect(), SqlTypeName.DOUBLE));

  private static final ReadContext CONTEXT =
      new ReadContext() {
        @Override
        public long evaluationTime() {
          return VALUES;
        }

        @Override
        public void warn(String message) {}
      };

  final Family family;
  final Parameters parameters;
  private final Statistic statistic;
  private final double[] numbers = new double[VALUES];

  /** The values, unless the family takes the numbers themselves. */
  private final Object @Nullable [] objects;

  /**
   * Creates a family's kernel.
   *
   * @param skewed whether items repeat as in Zipf's law, rather than never
   */
  public Kernel(Family family, boolean skewed) {
    RelDataTypeFactory types = new JavaTypeFactoryImpl();
    Use use =
        USES.stream()
            .filter(each -> each.fits(family, types))
            .findFirst()
            .orElseThrow(() -> new IllegalArgumentException("no use of " + family.name()));
    this.family = family;
    if (family instanceof SketchFamily sketch) {
      parameters = sketch.sizes().get(sketch.sizes().size() / 2);
      statistic = sketch.readouts(use.statistic).get(0);
    } else {
      parameters = Parameters.NONE;
      statistic = use.statistic;
    }
    SplittableRandom random = new SplittableRandom(1);
    if (statistic instanceof Statistic.Change) {
      Arrays.setAll(numbers, i -> i);
    } else {
      Arrays.setAll(numbers, i -> Math.exp(random.nextGaussian()));
    }
    objects = use.type == SqlTypeName.DOUBLE ? null : new Object[VALUES];
    if (objects != null) {
      Arrays.setAll(
          objects,
          i ->
              value(
                  use,
                  skewed ? SyntheticTable.zipf(random, 1_000_000) : random.nextLong(1L << 40)));
    }
  }

  /** Returns whether a family computes one of the statistics that are timed. */
  static boolean exists(Family family) {
    RelDataTypeFactory types = new JavaTypeFactoryImpl();
    return USES.stream().anyMatch(use -> use.fits(family, types));
  }

  private static Object value(Use use, long item) {
    if (use.statistic instanceof Statistic.TopK) {
      return Arrays.asList("item-" + item, 1L);
    }
    return use.type == SqlTypeName.DECIMAL ? BigDecimal.valueOf(item % 100_000, 2) : (Object) item;
  }

  public States create(int slots) {
    States states = family.create(parameters);
    states.ensureCapacity(slots);
    return states;
  }

  /** Adds the values at some positions, which are also their times. */
  public void add(States states, int slot, int from, int to) {
    Object[] values = objects;
    for (int i = from; i < to; i++) {
      if (values == null) {
        states.add(slot, i, numbers[i % VALUES]);
      } else {
        states.addObject(slot, i, values[i % VALUES]);
      }
    }
  }

  /**
   * Returns whether the family takes the numbers themselves, as it does the samples of a series.
   */
  boolean takesRuns() {
    return objects == null;
  }

  /** Adds the first numbers to a state in runs, as an operator adds the samples of a window. */
  void addRuns(States states, int rows, int rowsPerRun) {
    for (int from = 0; from < rows; from += rowsPerRun) {
      states.addAll(0, TIMES, numbers, from, from + rowsPerRun);
    }
  }

  /** Returns a column whose every state has been given as many rows, from a position on. */
  public States build(int slots, int from, int rows) {
    States states = create(slots);
    for (int slot = 0; slot < slots; slot++) {
      // Other values for each state, or the processor would learn their branches by heart.
      int start = from + slot * 61;
      add(states, slot, start, start + rows);
    }
    return states;
  }

  /** Merges each state of a column into that of another. */
  public void merge(States target, States source, int slots) {
    for (int slot = 0; slot < slots; slot++) {
      target.merge(slot, source, slot);
    }
  }

  public @Nullable Object read(States states, int slot) {
    return states.read(slot, statistic, CONTEXT);
  }
}
