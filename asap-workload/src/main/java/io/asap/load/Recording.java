package io.asap.load;

import com.google.common.collect.ImmutableMap;
import io.asap.series.Labels;
import java.util.HashMap;
import java.util.Map;

/**
 * How a recording rule stores its answers as samples.
 *
 * @param labels set on every series; an empty value removes the label
 * @param limit the most series that one evaluation may yield, or 0 for any number
 */
public record Recording(String metric, Map<String, String> labels, int limit) {
  public Recording {
    labels = ImmutableMap.copyOf(labels);
  }

  /** Returns the series under which a row of the answer is stored. */
  public Labels series(Labels row) {
    Map<String, String> all = new HashMap<>(row);
    all.put(Labels.NAME, metric);
    all.putAll(labels);
    return Labels.copyOf(all);
  }
}
