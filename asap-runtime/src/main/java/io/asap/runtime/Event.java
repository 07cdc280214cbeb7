package io.asap.runtime;

import io.asap.series.Labels;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** A sample of a metric, or a row of an event table. */
@API(status = API.Status.STABLE)
public sealed interface Event {
  /** Returns its time, in milliseconds since 1970. */
  long time();

  /**
   * A sample of the metric that the series' {@code __name__} label names.
   *
   * @param value a number, or {@link PlanRuntime#STALE}
   */
  record Sample(Labels series, long time, double value) implements Event {}

  /**
   * A row of a table.
   *
   * @param time the value of the table's time column
   * @param values of every column, in Calcite's internal form
   */
  record Row(String table, long time, List<@Nullable Object> values) implements Event {
    public Row {
      values = Collections.unmodifiableList(new ArrayList<>(values));
    }
  }
}
