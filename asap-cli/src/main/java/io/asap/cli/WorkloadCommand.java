package io.asap.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import io.asap.calibration.CostFile;
import io.asap.cost.CostConstants;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.engine.QueryStatus;
import io.asap.input.Quantities;
import io.asap.promql.PromqlOptions;
import io.asap.sql.Targets;
import io.asap.workload.Deployment;
import io.asap.workload.InputException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** A command that starts by loading files, and the options that all such commands have. */
abstract class WorkloadCommand implements Subcommand {
  @ParentCommand @Nullable Main parent;

  @Parameters(
      paramLabel = "FILE",
      arity = "0..*",
      description = "A workload, rule file, dashboard, query log or SQL file, or a folder.")
  List<Path> files = List.of();

  @Option(
      names = "--every",
      paramLabel = "DURATION",
      description = "How often to ask queries that do not say (default: 1m).")
  @Nullable String every;

  @Option(
      names = "--accuracy",
      paramLabel = "TARGET",
      description =
          "The target of queries that state none: exact, or like relative=0.01,confidence=0.99.")
  @Nullable String accuracy;

  @Option(
      names = "--objective",
      paramLabel = "GOAL",
      description = "What to minimise: cost or latency.")
  Deployment.@Nullable Objective objective;

  @Option(
      names = "--var",
      paramLabel = "NAME=VALUE",
      description = "Set a dashboard's variable. Repeat it to choose several values.")
  List<String> variables = new ArrayList<>();

  @Option(
      names = "--statistics-from",
      paramLabel = "URL",
      description = "Read series counts and scrape intervals from a running Prometheus.")
  @Nullable String statisticsFrom;

  @Mixin UpstreamCredentials credentials = new UpstreamCredentials();

  @Option(
      names = "--costs",
      paramLabel = "FILE",
      description = "Plan with the cost constants that 'asap calibrate' wrote.")
  @Nullable Path costs;

  @Option(
      names = "--strict",
      description = "Fail if a query of an imported file cannot be planned.")
  boolean strict;

  /** Returns whether the plan is to run on a data folder, which takes over its long history. */
  boolean plansForFolder() {
    return false;
  }

  /** Returns how many causes of refusal get a warning of their own. */
  int refusalsWarnedOf() {
    return Integer.MAX_VALUE;
  }

  final Progress progress() {
    return requireNonNull(parent).progress;
  }

  /** Loads the files, and reports what is odd in them and what is refused. Planning comes next. */
  final Engine load(PrintWriter err) {
    if (files.isEmpty()) {
      throw new InputException(
          "give at least one FILE: a workload, rule file, dashboard, query log or SQL file, or a folder");
    }
    return load(err, UnaryOperator.identity(), true);
  }

  /**
   * Does the same for a server, which needs no files.
   *
   * @param measures false to leave {@code --statistics-from} out
   */
  final Engine load(PrintWriter err, UnaryOperator<PromqlOptions> promql, boolean measures) {
    progress().begin("reading the files");
    CostConstants constants = costs == null ? CostConstants.DEFAULT : CostFile.read(costs);
    Engine engine =
        Engine.load(
            files,
            defaults()
                .withStatisticsFrom(
                    measures ? credentials.to("--statistics-from", statisticsFrom) : null)
                .withPromql(promql)
                .withCosts(plansForFolder() ? constants.withDisk() : constants));
    engine.warnings().forEach(warning -> warn(err, warning));
    List<QueryStatus> refused =
        engine.statuses().stream()
            .filter(status -> status.outcome() == QueryStatus.Outcome.REFUSED)
            .toList();
    if (strict && !refused.isEmpty()) {
      throw new InputException(
          String.join("\n", refused.stream().map(WorkloadCommand::refusal).toList()));
    }
    List<List<QueryStatus>> causes = new Refusals(refused).byCause(QueryStatus.Outcome.REFUSED);
    for (List<QueryStatus> alike : Iterables.limit(causes, refusalsWarnedOf())) {
      String rest = " (and " + (alike.size() - 1) + " more like it, which --strict lists)";
      warn(err, refusal(alike.get(0)) + (alike.size() > 1 ? rest : ""));
    }
    int others = causes.stream().skip(refusalsWarnedOf()).mapToInt(List::size).sum();
    if (others > 0) {
      warn(err, others + " more are refused for other reasons, which --strict lists");
    }
    progress()
        .begin("planning " + Figures.count(engine.workload().queries().size(), "query", "queries"));
    return engine;
  }

  /** Returns what the options say of the files' queries. */
  final Defaults defaults() {
    return new Defaults(
            parse("--every", every, Quantities::positiveMillis),
            parse("--accuracy", accuracy, Targets::parse),
            objective)
        .withVariables(variables());
  }

  private static String refusal(QueryStatus status) {
    return "%s: query '%s' is refused: %s"
        .formatted(status.place(), Figures.oneLine(status.name()), status.reason());
  }

  private ListMultimap<String, String> variables() {
    ListMultimap<String, String> values = ArrayListMultimap.create();
    for (String variable : variables) {
      if (!variable.matches("(?s)\\w+=.*")) {
        throw new InputException("--var: write NAME=VALUE, not '" + variable + "'");
      }
      int equals = variable.indexOf('=');
      values.put(variable.substring(0, equals), variable.substring(equals + 1));
    }
    return values;
  }

  static void warn(PrintWriter err, String message) {
    err.println("asap: warning: " + message);
  }

  static <T> @Nullable T parse(String option, @Nullable String text, Function<String, T> parser) {
    try {
      return text == null ? null : parser.apply(text);
    } catch (InputException e) {
      throw e.at(option);
    }
  }
}
