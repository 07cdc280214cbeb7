package io.asap.cli;

import com.google.common.collect.Range;
import io.asap.engine.Engine;
import io.asap.engine.Evaluation;
import io.asap.plan.Plan;
import io.asap.workload.InputException;
import io.asap.workload.Workload;
import java.io.PrintWriter;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code asap run}. */
@Command(
    name = "run",
    sortOptions = false,
    description = "Replay the data and evaluate every query on its schedule.",
    footer = {
      "  asap run examples/shop/shop.yaml --to 2025-01-01T01:00:00Z",
      "  asap run examples/shop/shop.yaml --format csv --bounds > answers.csv"
    })
final class RunCommand extends ReplayCommand {
  enum Format {
    TABLE,
    CSV,
    JSON
  }

  enum Runner {
    LOCAL,
    FLINK
  }

  private static final int MOST_PARALLELISM = 64;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (the default), csv or json.")
  Format format = Format.TABLE;

  @Option(
      names = "--baseline",
      description = "Run the baseline: each query alone, exact, from raw rows.")
  boolean baseline;

  @Option(
      names = "--bounds",
      description = "Add the interval of each approximate value, as two more columns.")
  boolean bounds;

  @Option(
      names = "--engine",
      paramLabel = "ENGINE",
      description = "local (the default), or flink on an embedded cluster.")
  Runner runner = Runner.LOCAL;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description = "Flink's parallelism (default: 2).")
  @Nullable Integer parallelism;

  @Override
  int replay(Engine engine, Range<Long> period, PrintWriter out, PrintWriter err) {
    if (parallelism != null && runner != Runner.FLINK) {
      throw new InputException("--parallelism is Flink's; add --engine flink");
    } else if (parallelism != null && (parallelism < 1 || parallelism > MOST_PARALLELISM)) {
      throw new InputException("--parallelism must be from 1 to " + MOST_PARALLELISM);
    }
    Workload workload = engine.workload();
    Plan plan =
        baseline
            ? engine.planner().baseline(workload)
            : engine.planner().explore(workload).select();
    Bounds intervals = new Bounds(plan);
    Consumer<Evaluation> printer =
        switch (format) {
          case TABLE -> evaluation -> Answers.printTable(evaluation, out);
          case CSV -> new CsvAnswers(bounds ? intervals.queries() : workload.queries(), out);
          case JSON -> evaluation -> JsonOutput.printLine(Answers.json(evaluation), out);
        };
    Set<String> warned = new HashSet<>();
    Set<String> failed = new HashSet<>();
    LongConsumer reached = beginReplay(engine, period);
    Consumer<Evaluation> answers =
        evaluation -> {
          reached.accept(evaluation.time());
          printer.accept(bounds ? intervals.addTo(evaluation) : evaluation);
          String name = evaluation.query().name();
          if (evaluation.error().isPresent() && failed.add(name)) {
            err.println(
                "asap: "
                    + Answers.title(evaluation)
                    + " has no answer: "
                    + evaluation.error().get());
          } else if (format == Format.CSV && !evaluation.warnings().isEmpty() && warned.add(name)) {
            warn(err, Answers.title(evaluation) + ": " + evaluation.warnings().get(0));
          }
        };
    switch (runner) {
      case LOCAL -> engine.replay(plan).run(period, answers);
      case FLINK ->
          new ClusterReplay(engine, plan, Objects.requireNonNullElse(parallelism, 2))
              .run(period, warning -> warn(err, warning), answers);
    }
    return failed.isEmpty() ? Main.DONE : Main.FAILED;
  }
}
