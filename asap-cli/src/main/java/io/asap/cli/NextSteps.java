package io.asap.cli;

import io.asap.engine.Engine;
import io.asap.report.Prediction;
import java.io.PrintWriter;

/** The end of a plan's report: the commands that make sense for its workload. */
record NextSteps(Engine engine, Prediction prediction) {
  void print(PrintWriter out) {
    Columns lines = new Columns();
    if (prediction.guessed().stream().anyMatch(prediction::isMetric)) {
      lines.add(
          "Replace the guesses", "add --statistics-from URL, or 'statistics' to a workload file");
    } else if (!prediction.guessed().isEmpty()) {
      lines.add("Replace the guesses", "add 'statistics' to a workload file");
    }
    if (engine.data().times().isPresent()) {
      lines.add("Measure the saving and the errors", "asap verify FILE...");
    } else if (prediction.sources().stream().anyMatch(prediction::isMetric)) {
      lines.add(
          "Measure it against your Prometheus",
          "asap serve FILE... --upstream URL, then open its page");
      lines.add("Speed up Prometheus itself", export("prometheus"));
    }
    engine.data().databases().urls().stream()
        .flatMap(url -> ExportTarget.find(url).stream())
        .map(ExportTarget::name)
        .distinct()
        .forEach(target -> lines.add("Speed up the database itself", export(target)));
    lines.add("See every query and operator", "add --full, or --format html > plan.html");
    out.println();
    out.println("What to do next");
    lines.print(out);
  }

  private static String export(String target) {
    return "asap export FILE... --to " + target + " --output DIR";
  }
}
