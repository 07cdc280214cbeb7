package io.asap.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import io.asap.accuracy.Guarantee;
import io.asap.cost.SourceStatistics;
import io.asap.engine.Engine;
import io.asap.export.ExportFolder;
import io.asap.export.prometheus.PrometheusExport;
import io.asap.export.prometheus.verify.Promise;
import io.asap.export.prometheus.verify.RulesVerifier;
import io.asap.input.ServerAccess;
import io.asap.input.Times;
import io.asap.load.Declarations;
import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Recording rules for the user's own Prometheus, and the reports on them. */
final class PrometheusTarget implements ExportTarget {
  private static final int SHOWN = 10;
  private static final int NAME_WIDTH = 48;
  private static final String REPORT = "asap.report";

  @Override
  public String name() {
    return "prometheus";
  }

  @Override
  public List<String> schemes() {
    return List.of("http://", "https://");
  }

  @Override
  public int export(ExportCommand command, ExportFolder folder, PrintWriter out, PrintWriter err) {
    Double error = command.measuredError;
    if (error != null && !(error > 0 && error < 1)) {
      throw new InputException("--measured-error: give a share between 0 and 1, such as 0.01");
    } else if (error != null && command.statisticsFrom == null) {
      throw new InputException(
          "--measured-error needs a server to measure on; add --statistics-from URL");
    }
    Engine engine = command.load(err);
    ServerAccess server = command.credentials.to("--statistics-from", command.statisticsFrom);
    Declarations declared = Engine.declared(command.files, command.defaults());
    PrometheusExport export =
        new PrometheusExport(
            declared.queries(),
            declared.dashboards(),
            engine.workload(),
            engine.statistics(),
            server,
            error == null ? 0 : error);
    PrometheusExport.Exported result = export.run();
    if (result.queries().isEmpty()) {
      throw new InputException(
          "the files hold no PromQL to rewrite; give rule files or dashboards");
    }
    boolean isRepeated = folder.earlier(REPORT).isPresent();
    Map<String, String> files = new TreeMap<>(result.files());
    files.put(REPORT, report(result));
    folder.write(files);
    printQueries(export, result, out);
    printRules(result, folder.path(), out);
    if (result.retired().orElse(0) > 0) {
      out.printf(
          "The server has %s of an earlier export that this one does not need. asap.rules.yaml marks them as retired.%nDelete them once each earlier copy is replaced: by its new copy, or else by its original.%n",
          Figures.count(result.retired().getAsInt(), "rule", "rules"));
    } else if (result.retired().isEmpty() && isRepeated) {
      WorkloadCommand.warn(
          err,
          "no server has listed its rules, so asap.rules.yaml may lack some that the copies of an earlier export read; put the originals back before you load it");
    }
    if (server == null
        && engine.sources().stream()
            .anyMatch(it -> engine.statistics().of(it).equals(SourceStatistics.DEFAULT))) {
      WorkloadCommand.warn(
          err, "the sizes of metrics are guessed; add --statistics-from URL to count them");
    }
    if (!result.blockers().isEmpty()) {
      WorkloadCommand.warn(
          err,
          "some rules are left out, since a selector with no metric's name would match their series; add __name__!~\"asap:.*\" to it in "
              + Figures.names(result.blockers()));
    }
    return Main.DONE;
  }

  /** Lists every query, of which the screen has room for only the costliest. */
  private static String report(PrometheusExport.Exported result) {
    Columns lines = new Columns().add("Query", "Predicted", "What is done");
    result
        .queries()
        .forEach(it -> lines.add(it.name(), Figures.cores(it.before()), whatIsDone(it)));
    StringWriter text = new StringWriter();
    lines.print(new PrintWriter(text));
    return text.toString();
  }

  private static String whatIsDone(PrometheusExport.Treatment query) {
    String done =
        query.promise() == null
            ? "left alone"
            : Figures.saving(query.after(), query.before()) + ", " + query.promise().words();
    return done + (query.detail().isEmpty() ? "" : ": " + query.detail());
  }

  private static void printQueries(
      PrometheusExport export, PrometheusExport.Exported result, PrintWriter out) {
    List<PrometheusExport.Treatment> all = result.queries();
    out.println("The costliest queries");
    Columns lines = new Columns().add("Query", "Predicted", "One request", "What is done");
    for (PrometheusExport.Treatment query : all.subList(0, Math.min(SHOWN, all.size()))) {
      lines.add(
          shortName(query.name()),
          Figures.cores(query.before()),
          time(export.time(query)),
          whatIsDone(query));
    }
    lines.print(out);
    out.println();
    Multiset<Promise> promises = EnumMultiset.create(Promise.class);
    all.stream().flatMap(query -> Stream.ofNullable(query.promise())).forEach(promises::add);
    promises.forEachEntry(
        (promise, count) ->
            out.println(
                "Rewritten, " + promise.words() + ": " + Figures.count(count, "query", "queries")));
    out.println(
        "Best left alone: " + Figures.count(all.size() - promises.size(), "query", "queries"));
    out.println("Every query is listed in " + REPORT + ".");
  }

  private static void printRules(PrometheusExport.Exported result, Path folder, PrintWriter out) {
    if (result.queries().stream().allMatch(query -> query.promise() == null)) {
      out.println("No recording rule would pay, so there is nothing to deploy.");
      return;
    }
    double before = result.queries().stream().mapToDouble(PrometheusExport.Treatment::before).sum();
    double after =
        result.rulesCost()
            + result.queries().stream().mapToDouble(PrometheusExport.Treatment::after).sum();
    if (result.rules() > 0) {
      out.printf(
          "New rules: %d, with about %,d series%n", result.rules(), Math.round(result.series()));
    }
    out.printf(
        "Predicted cost%s: %s instead of %s, which is %s%n%n",
        result.rules() > 0 ? ", with the new rules" : "",
        Figures.cores(after),
        Figures.cores(before),
        Figures.saving(after, before));
    out.println("Try it now: asap verify " + shellWord(folder.toString()) + " --against URL");
    if (result.rulesInGroups() == result.rules()) {
      out.println("All changes are in the copies of your rule files. Deploy those in one step.");
    } else {
      out.printf(
          "1. Load %s, and fill its history as its first lines say. Its readers need %s.%n",
          folder.resolve("asap.rules.yaml"),
          Durations.format(result.historyMillis() / 1000 * 1000));
      out.println(
          "2. Once verify finds the history whole, put the copies in the place of their originals.");
    }
  }

  @Override
  public int verify(
      VerifyCommand command, Path folder, String url, PrintWriter out, PrintWriter err) {
    if (command.from != null) {
      throw new InputException(
          "--from: an export's readers say how far back to check; give only --to");
    }
    RulesVerifier verifier =
        new RulesVerifier(
            folder,
            requireNonNull(command.credentials.to("--against", url)),
            WorkloadCommand.parse("--to", command.to, Times::parse));
    command.progress().begin("verifying");
    RulesVerifier.Findings findings = verifier.verify(command.progress()::reach);
    List<String> failed =
        findings.queries().stream()
            .filter(it -> !it.passed())
            .map(RulesVerifier.Checked::name)
            .toList();
    printChecks(findings.queries(), failed.size(), out);
    boolean isUntried =
        !findings.queries().isEmpty()
            && findings.queries().stream().allMatch(PrometheusTarget::isUntried);
    boolean passed = failed.isEmpty() && !isUntried;
    boolean isWhole = printHistory(findings, passed, out);
    out.flush();
    if (!failed.isEmpty()) {
      err.println("asap: verification failed for " + Figures.names(failed));
    } else if (isUntried) {
      err.println(
          "asap: nothing was verified, as no query has an answer on that server; check --against, --to and the values of the dashboards' variables");
    }
    return passed && (isWhole || !findings.isDeployed()) ? Main.DONE : Main.FAILED;
  }

  private static boolean isUntried(RulesVerifier.Checked check) {
    return check.passed() && !check.note().isEmpty();
  }

  private static void printChecks(List<RulesVerifier.Checked> all, int failed, PrintWriter out) {
    Columns lines = new Columns().add("Query", "Promise", "Original", "Rewritten", "Largest error");
    all.stream()
        .sorted(
            Comparator.comparing(RulesVerifier.Checked::passed)
                .thenComparing(it -> it.originalTime().orElse(Duration.ZERO).negated()))
        .limit(Math.max(SHOWN, failed))
        .forEach(
            it ->
                lines.add(
                    shortName(it.name()),
                    it.promise().words(),
                    time(it.originalTime()),
                    time(it.rewrittenTime()),
                    error(it)));
    if (!all.isEmpty()) {
      lines.print(out);
      out.println();
    }
    List<String> untried =
        all.stream().filter(PrometheusTarget::isUntried).map(RulesVerifier.Checked::name).toList();
    out.printf(
        "Promise kept: %d of %s%s%n",
        all.size() - failed - untried.size(),
        Figures.count(all.size(), "rewritten query", "rewritten queries"),
        untried.isEmpty()
            ? ""
            : "; " + untried.size() + " had no answer to compare: " + Figures.names(untried));
  }

  private static String error(RulesVerifier.Checked check) {
    String size =
        check.error() == 0
            ? "none"
            : Double.isFinite(check.error())
                ? Guarantee.brief(100 * check.error()) + "%"
                : "other series or zeros";
    return (check.passed() ? "" : "FAILED: ") + (check.note().isEmpty() ? size : check.note());
  }

  private static boolean printHistory(
      RulesVerifier.Findings findings, boolean allPassed, PrintWriter out) {
    List<RulesVerifier.Held> holed =
        findings.histories().stream().filter(it -> it.hole().isPresent()).toList();
    if (findings.histories().isEmpty()) {
      out.println("History: none is needed.");
    } else if (!findings.isDeployed()) {
      out.println(
          "History: the new rules have no samples yet, so subqueries stood in for them. Do not switch the readers yet.");
    } else if (holed.isEmpty()) {
      out.println("History: whole." + (allPassed ? " The readers can be switched." : ""));
    } else {
      out.printf(
          "History: not whole for %d of %d rules. Do not switch the readers yet.%n",
          holed.size(), findings.histories().size());
      holed.stream()
          .limit(SHOWN / 2)
          .forEach(
              it ->
                  out.println(
                      "  "
                          + it.rule()
                          + " lacks samples at "
                          + Instant.ofEpochSecond(it.hole().orElseThrow() / 1000)));
    }
    return holed.isEmpty();
  }

  private static String shellWord(String text) {
    return text.matches("[\\w./:,+@-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  private static String shortName(String name) {
    return Figures.names(List.of(name), NAME_WIDTH);
  }

  private static String time(Optional<Duration> time) {
    return time.map(Figures::seconds).orElse("-");
  }
}
