package io.asap.jdbc;

import io.asap.data.TextAsNumber;
import io.asap.database.Cursors;
import io.asap.runtime.expression.VariableContext;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.calcite.DataContext;

/** One execution of a statement: what it has to report, and whether it is to stop. */
final class Execution implements AutoCloseable {
  private static final String VARIABLE = "asap.execution";

  private final AtomicBoolean stopped = new AtomicBoolean();
  private final CompletableFuture<Boolean> timedOut = new CompletableFuture<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private final Cursors cursors = new Cursors();
  private final LongArrayList updateCounts = new LongArrayList();
  private final boolean isBatch;
  private boolean gathers;
  private ParameterBatch parameters = new ParameterBatch();
  private final List<Object[]> gathered = new ArrayList<>();
  private Consumer<List<Object[]>> store = rows -> {};
  private volatile Optional<TextAsNumber> texts = Optional.empty();
  private volatile boolean closed;
  private AnswerSource source = AnswerSource.CALCITE;

  /** Starts an execution. A timeout of 0 is none. */
  @SuppressWarnings("FutureReturnValueIgnored") // Cancelling does not fail.
  Execution(int timeoutSeconds, boolean isBatch) {
    this.isBatch = isBatch;
    if (timeoutSeconds > 0) {
      timedOut
          .completeOnTimeout(true, timeoutSeconds, TimeUnit.SECONDS)
          .thenAccept(
              late -> {
                if (late) {
                  stopped.set(true);
                  // The JVM's timers share this thread, which must not wait for a database.
                  CompletableFuture.runAsync(cursors::cancel);
                }
              });
    }
  }

  void cancel() {
    stopped.set(true);
    cursors.cancel();
  }

  Cursors cursors() {
    return cursors;
  }

  boolean isBatch() {
    return isBatch;
  }

  /** Notes that a statement, perhaps one of a batch, has changed so many rows. */
  void updated(long rows) {
    updateCounts.add(rows);
  }

  /** Lets the runs of one prepared INSERT store their rows in one write. */
  void gatherInserts(ParameterBatch runs) {
    gathers = true;
    parameters = runs;
  }

  /** Returns the parameters of the batch's runs. There are none if it is no prepared change. */
  ParameterBatch parameters() {
    return parameters;
  }

  /**
   * Takes rows to be stored with the rest of their batch, unless this execution is no such batch.
   */
  boolean gather(List<Object[]> rows, Consumer<List<Object[]>> store) {
    if (gathers) {
      gathered.addAll(rows);
      this.store = store;
    }
    return gathers;
  }

  /** Returns whether it is a batch of rows that read no table, and has begun. */
  boolean hasGathered() {
    return !gathered.isEmpty();
  }

  /** If this fails, none of the batch's statements has happened. */
  void storeGathered() {
    try {
      store.accept(gathered);
    } catch (RuntimeException e) {
      updateCounts.clear();
      throw e;
    }
  }

  long[] updateCounts() {
    return updateCounts.toLongArray();
  }

  /** Throws if the execution is to stop. */
  void checkpoint() {
    if (stopped.get()) {
      throw new CancellationException();
    }
  }

  /** Returns a data context through which a runtime and a database see whether to stop. */
  DataContext stopping(DataContext data) {
    return new VariableContext(
        data,
        Map.of(
            DataContext.Variable.CANCEL_FLAG.camelName,
            stopped,
            Cursors.VARIABLE,
            cursors,
            VARIABLE,
            this));
  }

  /**
   * Returns the execution that made a data context, or one of its own for a statement outside any.
   */
  static Execution of(DataContext data) {
    return data.get(VARIABLE) instanceof Execution execution ? execution : new Execution(0, false);
  }

  boolean hasTimedOut() {
    return timedOut.getNow(false);
  }

  /** Returns why the execution stopped. */
  SQLException reason() {
    return hasTimedOut()
        ? new SQLTimeoutException("the statement timed out; raise its query timeout", "HYT00")
        : new SQLException("the statement was cancelled", "HY008");
  }

  void warn(List<String> messages) {
    warnings.addAll(messages);
  }

  List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** Notes where a part's rows came from. The outermost part is the last to say. */
  void answeredFrom(AnswerSource source) {
    this.source = source;
  }

  AnswerSource source() {
    return source;
  }

  boolean isClosed() {
    return closed;
  }

  /** Stops the timer, and ends what is open in databases. */
  @Override
  public void close() {
    timedOut.complete(false);
    cursors.close();
    closed = true;
  }

  /** Notes where the statement takes text for numbers. */
  void setTexts(TextAsNumber texts) {
    this.texts = Optional.of(texts);
  }

  Optional<TextAsNumber> texts() {
    return texts;
  }
}
