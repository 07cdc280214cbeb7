package io.asap.cli;

import io.asap.selection.InfeasibleException;
import io.asap.workload.InputException;
import io.asap.workload.Platform;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code asap} command. */
@Command(
    name = "asap",
    description = "Finds the cheapest plan that answers a workload of PromQL and SQL queries.",
    subcommands = {
      PlanCommand.class,
      RunCommand.class,
      VerifyCommand.class,
      ExportCommand.class,
      ServeCommand.class,
      CalibrateCommand.class,
      ClasspathCommand.class,
      CompletionCommand.class
    },
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "  asap verify examples/quickstart.yaml",
      "  asap plan --help",
      "",
      "Exit status: 0 done, 1 a failed check or no feasible plan, 2 bad input or usage."
    })
public final class Main {
  static final int DONE = 0;
  static final int FAILED = 1;
  static final int BAD_INPUT = 2;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      description = "Show a stack trace with an error.")
  boolean verbose;

  @Option(names = "--version", description = "Show the version.")
  boolean version;

  Progress progress = new Progress(OutputStream.nullOutputStream());

  private Main() {}

  public static void main(String[] args) {
    System.exit(
        run(
            List.of(args),
            new FileOutputStream(FileDescriptor.out),
            new FileOutputStream(FileDescriptor.err)));
  }

  /** Runs the command, writes UTF-8 to the two streams, and returns the exit status. */
  public static int run(List<String> args, OutputStream stdout, OutputStream stderr) {
    // Java cannot tell which of its streams are terminals, so the launcher names them.
    String terminals = System.getProperty("asap.terminals", "");
    try (Progress progress = new Progress(stderr)) {
      if (terminals.contains("stderr")) {
        progress.start();
      }
      Main main = new Main();
      main.progress = progress;
      // Only a file or a pipe gets the answers' values as they are.
      PrintWriter out =
          terminals.contains("stdout")
              ? InertWriter.over(writer(new ResultStream(progress.beside(stdout))), false)
              : writer(new ResultStream(stdout));
      return main.run(args, out, InertWriter.over(writer(progress.beside(stderr)), true));
    }
  }

  private int run(List<String> args, PrintWriter out, PrintWriter err) {
    CommandLine line =
        new CommandLine(this)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            // The writers let no escape sequence through to a terminal.
            .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
            .setOut(out)
            .setErr(err);
    introduceExamples(line);
    try {
      try {
        return execute(line, line.parseArgs(args.toArray(String[]::new)));
      } finally {
        out.flush();
      }
    } catch (CommandLine.ParameterException e) {
      err.println("asap: " + e.getMessage());
      CommandLine.UnmatchedArgumentException.printSuggestions(e, err);
      err.println("Try '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
      return BAD_INPUT;
    } catch (RuntimeException | VirtualMachineError e) {
      return report(e, err);
    }
  }

  /** A command's footer holds its examples. */
  private static void introduceExamples(CommandLine command) {
    UsageMessageSpec help = command.getCommandSpec().usageMessage();
    if (help.footer().length > 0) {
      help.footerHeading("%nExamples:%n");
    }
    command.getSubcommands().values().forEach(Main::introduceExamples);
  }

  private int execute(CommandLine line, CommandLine.ParseResult parsed) {
    if (CommandLine.printHelpIfRequested(parsed)) {
      return DONE;
    } else if (version) {
      String number = Main.class.getPackage().getImplementationVersion();
      line.getOut().println("asap " + Objects.requireNonNullElse(number, "(not packaged)"));
      return DONE;
    } else if (!parsed.hasSubcommand()) {
      line.usage(line.getErr());
      return BAD_INPUT;
    }
    Platform.check();
    Subcommand command = (Subcommand) parsed.subcommand().commandSpec().userObject();
    return command.run(line.getOut(), line.getErr());
  }

  private int report(Throwable fault, PrintWriter err) {
    if (fault instanceof ResultStream.Failure failure && failure.isClosedPipe()) {
      return DONE;
    }
    if (fault instanceof InputException
        || fault instanceof InfeasibleException
        || fault instanceof ResultStream.Failure) {
      err.println("asap: " + fault.getMessage());
    } else if (fault instanceof OutOfMemoryError) {
      err.println("asap: out of memory; give Java more, as in JAVA_OPTS=-Xmx8g");
    } else {
      err.println("asap: internal error: " + fault + "; --verbose shows where");
    }
    if (verbose) {
      fault.printStackTrace(err);
    }
    return fault instanceof InputException ? BAD_INPUT : FAILED;
  }

  private static PrintWriter writer(OutputStream stream) {
    return new PrintWriter(
        new BufferedWriter(new OutputStreamWriter(stream, StandardCharsets.UTF_8)));
  }
}
