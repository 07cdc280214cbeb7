package io.asap.family;

import io.asap.accuracy.ErrorMetric;
import io.asap.family.catalog.Families;
import io.asap.function.Statistic;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Builds states from rows, directly or through windows, and reads them. */
public final class Fixture {
  /** A row's time and argument. */
  public record Row(long time, @Nullable Object value) {
    public double number() {
      return ((Number) value).doubleValue();
    }
  }

  /** An evaluation that keeps its warnings. */
  public record Evaluation(long evaluationTime, List<String> warnings) implements ReadContext {
    public Evaluation(long evaluationTime) {
      this(evaluationTime, new ArrayList<>());
    }

    @Override
    public void warn(String message) {
      warnings.add(message);
    }
  }

  /** The slot that holds a result. It has neighbours, so that a wrong stride shows. */
  public static final int SLOT = 1;

  public static final RelDataTypeFactory TYPES = new SqlTypeFactoryImpl(RelDataTypeSystem.DEFAULT);

  private Fixture() {}

  public static RelDataType type(SqlTypeName name) {
    return TYPES.createSqlType(name);
  }

  /** Returns the sketches that take one value from each row, rather than an item and a weight. */
  public static Stream<SketchFamily> valueSketches() {
    return Families.sketches().stream().filter(family -> family.metric() != ErrorMetric.FREQUENCY);
  }

  public static Family exact(Statistic statistic, SqlTypeName type) {
    return Families.exact(statistic, type(type)).orElseThrow();
  }

  /** Returns rows of these values, a second apart. */
  public static List<Row> rows(List<?> values) {
    return IntStream.range(0, values.size())
        .mapToObj(i -> new Row(1000L * i, values.get(i)))
        .toList();
  }

  public static States direct(Family family, Parameters parameters, List<Row> rows) {
    States states = family.create(parameters);
    states.ensureCapacity(SLOT + 1);
    rows.forEach(row -> states.addObject(SLOT, row.time(), row.value()));
    states.ensureCapacity(SLOT + 2);
    return states;
  }

  /** Cuts rows into windows at random, some empty, and merges neighbours in a random order. */
  public static States merged(
      Family family, Parameters parameters, List<Row> rows, int windows, Random random) {
    int[] cuts = random.ints(windows - 1, 0, rows.size() + 1).sorted().toArray();
    States states = family.create(parameters);
    states.ensureCapacity(windows);
    int window = 0;
    for (int i = 0; i < rows.size(); i++) {
      while (window < cuts.length && cuts[window] <= i) {
        window++;
      }
      Row row = rows.get(i);
      if (row.value() instanceof Double number) {
        states.add(window, row.time(), number);
      } else {
        states.addObject(window, row.time(), row.value());
      }
    }
    List<Integer> slots = new ArrayList<>(IntStream.range(0, windows).boxed().toList());
    while (slots.size() > 1 + windows / 2) {
      int left = random.nextInt(slots.size() - 1);
      states.merge(slots.get(left), states, slots.remove(left + 1));
    }
    States result = direct(family, parameters, List.of());
    slots.forEach(slot -> result.merge(SLOT, states, slot));
    return result;
  }

  public static @Nullable Object read(States states, Statistic statistic) {
    return states.read(SLOT, statistic, new Evaluation(0));
  }
}
