package io.asap.cost;

import com.google.common.collect.ImmutableMap;
import java.util.Map;
import org.apiguardian.api.API;

/** What is known of each table and metric, by name. */
@API(status = API.Status.STABLE)
public record Statistics(@API(status = API.Status.INTERNAL) Map<String, SourceStatistics> sources) {
  public static final Statistics NONE = new Statistics(Map.of());

  @API(status = API.Status.INTERNAL)
  public Statistics {
    sources = ImmutableMap.copyOf(sources);
  }

  /** Returns the statistics of a source, or the defaults if nothing is known of it. */
  @API(status = API.Status.INTERNAL)
  public SourceStatistics of(String name) {
    return sources.getOrDefault(name, SourceStatistics.DEFAULT);
  }
}
