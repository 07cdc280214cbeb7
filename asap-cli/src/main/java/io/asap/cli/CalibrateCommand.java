package io.asap.cli;

import static java.util.Objects.requireNonNull;

import io.asap.calibration.Calibration;
import io.asap.workload.InputException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code asap calibrate}. */
@Command(
    name = "calibrate",
    description = "Measure this machine's cost constants, for --costs to read.",
    footer = {
      "  asap calibrate --output costs.yaml",
      "  asap plan workload.yaml --costs costs.yaml"
    })
final class CalibrateCommand implements Subcommand {
  @ParentCommand @Nullable Main parent;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The file to write (default: standard output).")
  @Nullable Path output;

  @Override
  public int run(PrintWriter out, PrintWriter err) {
    if (output != null && !isWritable(output)) {
      throw unwritable(output);
    }
    err.println("asap: measuring for about a minute; the machine should be otherwise idle");
    Progress progress = requireNonNull(parent).progress;
    progress.begin("measuring");
    String text = Calibration.run(progress::reach).text();
    if (output == null) {
      out.print(text);
      return Main.DONE;
    }
    try {
      Files.writeString(output, text);
    } catch (IOException e) {
      // The measurements are not lost.
      out.print(text);
      throw unwritable(output);
    }
    err.println("asap: done; plan with --costs " + output);
    return Main.DONE;
  }

  private static boolean isWritable(Path file) {
    if (Files.exists(file)) {
      return !Files.isDirectory(file) && Files.isWritable(file);
    }
    Path folder = file.toAbsolutePath().getParent();
    return folder != null && Files.isDirectory(folder) && Files.isWritable(folder);
  }

  private static InputException unwritable(Path file) {
    return new InputException(
        "--output: " + file + " cannot be written; name a file in a folder that you can write to");
  }
}
