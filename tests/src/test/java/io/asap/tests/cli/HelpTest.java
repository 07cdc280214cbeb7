package io.asap.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.cli.Main;
import io.asap.tests.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** Help and shell completion. The tests of the manual run the examples. */
class HelpTest {
  @TempDir Path folder;

  static Set<String> commands() {
    return new CommandLine(Main.class).getSubcommands().keySet();
  }

  @ParameterizedTest
  @MethodSource("commands")
  void everyCommandHasAnExample(String command) {
    assertThat(Asap.succeed(command, "--help").out())
        .containsPattern("\nExamples:\n  .*asap " + command);
  }

  @Test
  void helpLoadsNoPlanner() throws Exception {
    String log =
        Programs.output(
            folder,
            Programs.JAVA,
            "-Xlog:class+load",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName(),
            "--help");

    assertThat(log.lines())
        .anyMatch(line -> line.startsWith("Usage: asap"))
        .anyMatch(line -> line.contains("] io.asap.cli.PlanCommand "))
        .filteredOn(
            line ->
                line.matches(
                    ".*] (org\\.|com\\.google\\.ortools|io\\.asap\\.(memo|rules|milp|runtime|plan\\.Planner)).*"))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "ver, verify",
    "serve --lis, --listen",
    "plan --objective la, latency",
    "plan --format h, html",
    "run --format c, csv",
    "plan work, workload.yaml"
  })
  void bashCompletes(String typed, String expected) throws Exception {
    Files.writeString(folder.resolve("script"), Asap.succeed("completion").out());
    Files.createFile(folder.resolve("workload.yaml"));
    String session =
        """
        source ./script
        compopt() { :; }
        COMP_LINE="asap $1"; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        $(complete -p asap | sed 's/.*-F \\([^ ]*\\).*/\\1/')
        echo "${COMPREPLY[@]}"
        """;

    assertThat(Programs.output(folder, Programs.require("bash"), "-c", session, "bash", typed))
        .isEqualToIgnoringWhitespace(expected);
  }
}
