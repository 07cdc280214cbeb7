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
    hidden = true,
    sortOptions = false,
    description = "Write the plan as files for your own engine to run. Nothing else is changed.")
final class ExportCommand extends WorkloadCommand {
  @Option(names = "--to", paramLabel = "TARGET", required = true, description = "The engine.")
  String target = "";

  @Option(
      names = "--output",
      paramLabel = "DIR",
      required = true,
      description = "The folder to write: a new one, or that of an earlier export.")
  @Nullable Path output;

  @Override
  public int run(PrintWriter out, PrintWriter err) {
    ExportTarget engine = ExportTarget.named(target);
    return engine.export(this, ExportFolder.open(requireNonNull(output), files), out, err);
  }
}
