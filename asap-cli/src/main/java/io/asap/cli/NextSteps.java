package io.asap.cli;

import io.asap.engine.Engine;
import io.asap.plan.Plan;
import io.asap.report.Prediction;
import io.asap.series.MetricTable;
import io.asap.workload.EventTable;
import java.io.PrintWriter;
import java.util.Collection;

/** The end of a plan's report: the commands that make sense for its workload. */
record NextSteps(Engine engine, Prediction prediction) {
  void print(PrintWriter out) {
    Plan baseline = prediction.baseline();
    Columns lines = new Columns();
    if (hasMetric(prediction.guessed())) {
      lines.add(
          "Replace the guesses", "add --statistics-from URL, or 'statistics' to a workload file");
    } else if (!prediction.guessed().isEmpty()) {
      lines.add("Replace the guesses", "add 'statistics' to a workload file");
    }
    if (engine.data().times().isPresent()) {
      lines.add("Measure the saving and the errors", "asap verify FILE...");
    } else if (hasMetric(baseline.eventScans().keySet())) {
      lines.add(
          "Measure it against your Prometheus",
          "asap serve FILE... --upstream URL, then open its page");
      lines.add(
          "Or speed up Prometheus itself", "asap export FILE... --to prometheus --output DIR");
    }
    if (!engine.data().databases().names().isEmpty()) {
      lines.add(
          "Or speed up the database itself", "asap export FILE... --to postgresql --output DIR");
    }
    lines.add("See every query and operator", "add --full, or --format html > plan.html");
    out.println();
    out.println("What to do next");
    lines.print(out);
  }

  private boolean hasMetric(Collection<String> sources) {
    return prediction.baseline().eventScans().entrySet().stream()
        .filter(scan -> sources.contains(scan.getKey()))
        .anyMatch(scan -> EventTable.of(scan.getValue()).orElse(null) instanceof MetricTable);
  }
}
