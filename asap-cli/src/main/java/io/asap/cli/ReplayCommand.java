package io.asap.cli;

import com.google.common.collect.Range;
import com.google.common.primitives.Doubles;
import io.asap.engine.Engine;
import io.asap.input.Times;
import io.asap.workload.InputException;
import java.io.PrintWriter;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that replays the data over a period. */
abstract class ReplayCommand extends WorkloadCommand {
  @Option(
      names = "--from",
      paramLabel = "TIME",
      description =
          "Evaluate from this time (default: the first row's). Earlier rows are still ingested.")
  @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "Evaluate up to this time (default: the last row's).")
  @Nullable String to;

  abstract int replay(Engine engine, Range<Long> period, PrintWriter out, PrintWriter err);

  @Override
  public int run(PrintWriter out, PrintWriter err) {
    Range<Long> period = period();
    Engine engine = load(err);
    if (engine.workload().queries().isEmpty()) {
      throw new InputException("there is no query to evaluate; add one under 'queries'");
    }
    if (engine.data().times().isPresent()) {
      engine.emptyMetrics().forEach(name -> warn(err, "the data has no samples of '" + name + "'"));
    }
    return replay(engine, period, out, err);
  }

  /** Shows the progress of a replay, which is to tell the result each time that it reaches. */
  final LongConsumer beginReplay(Engine engine, Range<Long> period) {
    Range<Long> data = engine.data().times().orElse(Range.singleton(0L));
    long first = (period.hasLowerBound() ? period : data).lowerEndpoint();
    long last = (period.hasUpperBound() ? period : data).upperEndpoint();
    progress().begin("replaying");
    return time ->
        progress().reach(Doubles.constrainToRange((time - first) / (last - first + 1.0), 0, 1));
  }

  private Range<Long> period() {
    Long first = parse("--from", from, Times::parse);
    Long last = parse("--to", to, Times::parse);
    if (first == null) {
      return last == null ? Range.all() : Range.atMost(last);
    } else if (last != null && last < first) {
      throw new InputException("--from " + from + " is after --to " + to + "; swap them");
    }
    return last == null ? Range.atLeast(first) : Range.closed(first, last);
  }
}
