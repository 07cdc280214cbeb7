package io.asap.jdbc;

import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;

/**
 * A statement with a window over a database's stream. If the states cannot answer it, the window is
 * left to the database, which need not send its rows.
 */
record StatesOrDatabase(Fragment onStreams, Supplier<Fragment> pushedDown) implements Fragment {
  /** Says that a part reads a stream, and that the workload does not keep enough of it. */
  static final class NotKept extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  @Override
  public Enumerable<Object[]> rows(DataContext data, Execution execution) {
    return either(part -> part.rows(data, execution));
  }

  @Override
  public String explain(DataContext data, Execution execution) {
    return either(part -> part.explain(data, execution));
  }

  private <T> T either(Function<Fragment, T> run) {
    try {
      return run.apply(onStreams);
    } catch (NotKept e) {
      return run.apply(pushedDown.get());
    }
  }
}
