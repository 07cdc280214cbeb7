package io.asap.cli;

import static java.util.Objects.requireNonNull;

import io.asap.export.ExportFolder;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code asap export}. */
@Command(
    name = "export",
    sortOptions = false,
    description = "Write the plan as files for your own engine to run. Nothing else is changed.",
    footer = {
      "  asap export rules/ dashboards/ --to prometheus --output out --statistics-from http://localhost:9090",
      "  asap export shop.yaml dashboards/ --to postgresql --output out"
    })
final class ExportCommand extends WorkloadCommand {
  @Option(
      names = "--to",
      paramLabel = "TARGET",
      required = true,
      description = "The engine: prometheus, postgresql or duckdb.")
  String target = "";

  @Option(
      names = "--output",
      paramLabel = "DIR",
      required = true,
      description = "The folder to write: a new one, or that of an earlier export.")
  @Nullable Path output;

  @Option(
      names = "--measured-error",
      paramLabel = "SHARE",
      description =
          "For Prometheus: also combine recorded rates, where the relative error measured on --statistics-from is at most this, such as 0.01.")
  @Nullable Double measuredError;

  @Override
  public int run(PrintWriter out, PrintWriter err) {
    ExportTarget engine = ExportTarget.named(target);
    return engine.export(this, ExportFolder.open(requireNonNull(output), files), out, err);
  }
}
