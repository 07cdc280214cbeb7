package io.asap.runtime.shard;

import com.google.common.collect.Range;
import io.asap.runtime.Event;
import io.asap.runtime.Outcome;
import java.util.Iterator;
import java.util.List;

/** An engine that runs a plan on many workers. It is found by {@link java.util.ServiceLoader}. */
public interface Cluster {
  /**
   * Runs a plan file on a cluster inside this process, and returns the outcomes in any order.
   *
   * @param events in time order
   * @param period when to evaluate; an open end is that of the events
   */
  List<Outcome> replay(
      String planFile, Iterator<Event> events, Range<Long> period, int parallelism);
}
