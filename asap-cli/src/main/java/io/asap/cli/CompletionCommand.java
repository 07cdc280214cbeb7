package io.asap.cli;

import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** {@code asap completion}. */
@Command(
    name = "completion",
    description = "Print a script that lets bash or zsh complete commands and options.",
    footer = "  source <(asap completion)")
final class CompletionCommand implements Subcommand {
  @Override
  public int run(PrintWriter out, PrintWriter err) {
    CommandLine asap = new CommandLine(Main.class);
    asap.getSubcommands().values().forEach(command -> offerLowerCase(command.getCommandSpec()));
    out.print(AutoComplete.bash(asap.getCommandName(), asap));
    return Main.DONE;
  }

  /** Choices are written in lower case everywhere but in Java. */
  private static void offerLowerCase(CommandSpec command) {
    for (OptionSpec option : List.copyOf(command.options())) {
      if (option.type().isEnum()) {
        List<String> choices =
            Arrays.stream(option.type().getEnumConstants())
                .map(choice -> choice.toString().toLowerCase(Locale.ROOT))
                .toList();
        command.remove(option).addOption(option.toBuilder().completionCandidates(choices).build());
      }
    }
  }
}
