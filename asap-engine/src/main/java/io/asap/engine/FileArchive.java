package io.asap.engine;

import io.asap.data.EventBlocks;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.RowBatcher;
import io.asap.runtime.storage.RowArchive;
import io.asap.time.Interval;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;

/** Lets a runtime read a table's files. */
public record FileArchive(Supplier<EventBlocks.Snapshot> rows, Supplier<Interval> givenTimes)
    implements RowArchive {
  @Override
  public void read(Interval interval, DataContext data, Consumer<Batch> sink) {
    rows.get().read(interval, true).forEach(block -> RowBatcher.send(block, sink));
  }

  @Override
  public Interval given() {
    return givenTimes.get();
  }
}
