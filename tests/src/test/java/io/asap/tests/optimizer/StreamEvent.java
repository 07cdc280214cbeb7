package io.asap.tests.optimizer;

import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import io.asap.workload.EventTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * One sample or table row of a test's stream.
 *
 * @param arrival the event time at which it reaches the runtime, which may be before or after its
 *     own
 * @param value null for a stale marker or SQL's NULL
 */
record StreamEvent(long time, long arrival, String job, String code, long instance, Double value) {
  private static final double[] AWKWARD = {
    Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 1e300, 1, 0, -3
  };

  static final long START = 1_700_000_100_000L;
  static final long END = START + 330_000;
  static final long LATENESS = 20_000;

  /**
   * Draws counters with resets, gaps, late starts and early ends, often exactly on window edges.
   */
  static List<StreamEvent> draw(Random random) {
    List<StreamEvent> events = new ArrayList<>();
    for (int series = 0; series < 6; series++) {
      long first = START + (series % 3 == 1 ? random.nextInt(150) * 1000L : 0);
      long last = END - (series % 3 == 2 ? random.nextInt(250) * 1000L : 0);
      int stepSeconds = List.of(1, 2, 5, 5, 17).get(random.nextInt(5));
      double awkwardness = series < 4 ? 0 : 0.04;
      double counter = random.nextInt(100);
      for (long tick = first; tick <= last; tick += stepSeconds * 1000L) {
        if (random.nextInt(40) == 0) {
          tick += random.nextInt(14) * 5000L;
        }
        counter =
            random.nextInt(12) == 0
                ? random.nextInt(5)
                : counter + random.nextInt(3) * random.nextDouble();
        Double value =
            random.nextDouble() < awkwardness ? AWKWARD[random.nextInt(AWKWARD.length)] : counter;
        long time = tick + List.of(0, 0, 0, 1, -1, 137).get(random.nextInt(6));
        long delay = random.nextInt(8) == 0 ? random.nextInt(15_000) - 4000 : 0;
        events.add(
            new StreamEvent(
                time,
                time + delay,
                series % 2 == 0 ? "api" : "db",
                series < 2 ? "500" : series < 5 ? "200" : null,
                series,
                random.nextInt(25) == 0 ? null : value));
      }
    }
    events.sort(Comparator.comparingLong(StreamEvent::arrival));
    return events;
  }

  Map<String, String> labels() {
    Map<String, String> labels =
        new HashMap<>(Map.of("job", job, "instance", Long.toString(instance)));
    if (code != null) {
      labels.put("code", code);
    }
    return labels;
  }

  /** Adds it both as a sample of {@code x} and as a row of {@link EventsTable}. */
  void addTo(PlanRuntime runtime) {
    runtime.addSample(
        Labels.copyOf(labels()).with(Labels.NAME, "x"),
        time,
        value == null ? PlanRuntime.STALE : value);
    runtime.addRow("events", new Object[] {time, job, code, instance, value});
  }

  /** The table {@code events(ts, job, code, instance, v)}. */
  static final class EventsTable extends AbstractTable implements EventTable {
    @Override
    public String name() {
      return "events";
    }

    @Override
    public int timeColumn() {
      return 0;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types
          .builder()
          .add("ts", SqlTypeName.TIMESTAMP, 3)
          .add("job", SqlTypeName.VARCHAR)
          .add("code", SqlTypeName.VARCHAR)
          .nullable(true)
          .add("inst", SqlTypeName.BIGINT)
          .add("v", SqlTypeName.DOUBLE)
          .nullable(true)
          .build();
    }
  }
}
