package io.asap.runtime.storage;

import io.asap.runtime.batch.Batch;
import io.asap.time.Interval;
import java.util.function.Consumer;
import org.apache.calcite.DataContext;

/** The file or the database in which a table lies, for the rows that a runtime does not hold. */
public interface RowArchive {
  /** Hands on the rows of an interval, in any order. They must not be changed. */
  void read(Interval interval, DataContext data, Consumer<Batch> sink);

  /**
   * Returns the times of which the runtime has been given every row. Later rows are read from here.
   * A caller that gives the rows as time passes, and wants no later ones counted, returns all
   * times.
   */
  Interval given();

  /** Returns the time up to which no row comes or goes unless the runtime is given it. */
  default long settledThrough() {
    return given().end();
  }
}
