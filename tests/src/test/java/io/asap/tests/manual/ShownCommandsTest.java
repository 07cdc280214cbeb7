package io.asap.tests.manual;

import static io.asap.tests.manual.Manual.ROOT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.cli.Main;
import io.asap.tests.cli.Asap;
import io.asap.tests.manual.Manual.Example;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/**
 * Checks the commands that the manual and the help show. Each use of {@code asap} is parsed, and is
 * run if it needs nothing but the files under examples.
 */
class ShownCommandsTest {
  /** The arguments end where a comment, a pipe or a redirection starts. */
  private static final Pattern ASAP =
      Pattern.compile("(?m)(?:^|[\\s(])(?:bin/)?asap +([^\\n#|>&;)]*)");

  private static final Pattern WORD = Pattern.compile("'[^']*'|\"[^\"]*\"|\\S+");
  private static final Pattern OWN_FILE =
      Pattern.compile("(?<![\\w/.-])(examples|bin|\\.ci)/[\\w/.-]+");
  private static final Pattern TEST_CLASS = Pattern.compile("(?<=-Dtest=)\\w+");
  private static final Set<String> ENDING =
      Set.of("plan", "run", "verify", "classpath", "completion");

  static Stream<Example> scripts() {
    return Manual.blocks("sh");
  }

  static Stream<Example> uses() {
    Stream<Example> help =
        commands()
            .map(
                command ->
                    new Example(
                        command.getCommandName() + " --help",
                        String.join("\n", command.getCommandSpec().usageMessage().footer())));
    Set<String> seen = new HashSet<>();
    return Stream.concat(scripts(), help)
        .flatMap(
            script ->
                ASAP.matcher(script.text().replace("\\\n", " ").replaceAll("#.*", ""))
                    .results()
                    .map(use -> new Example(script.place(), use.group(1).strip())))
        .filter(use -> seen.add(use.text()));
  }

  @ParameterizedTest
  @MethodSource("uses")
  void aUseOfTheCommandWorks(Example use) {
    String[] words =
        matches(WORD, use.text())
            .map(word -> word.replaceAll("^['\"]|['\"]$", ""))
            .map(word -> word.startsWith("examples/") ? ROOT.resolve(word).toString() : word)
            .toArray(String[]::new);

    ParseResult parsed =
        new CommandLine(Main.class).setCaseInsensitiveEnumValuesAllowed(true).parseArgs(words);

    if (!parsed.hasSubcommand() || isSelfContained(parsed.subcommand())) {
      assertThat(Asap.succeed((Object[]) words).out()).isNotBlank();
    }
  }

  /** Servers and other engines have tests of their own. */
  private static boolean isSelfContained(ParseResult command) {
    return ENDING.contains(command.commandSpec().name())
        && !command.hasMatchedOption("--engine")
        && command.originalArgs().stream().noneMatch(word -> word.contains("://"))
        && command.matchedArgs().stream()
            .flatMap(ShownCommandsTest::values)
            .allMatch(value -> !(value instanceof Path file) || file.startsWith(ROOT));
  }

  private static Stream<?> values(ArgSpec argument) {
    Object value = argument.getValue();
    return value instanceof Collection<?> several ? several.stream() : Stream.of(value);
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void theFilesAndTestsThatAScriptNamesExist(Example script) {
    assertThat(matches(OWN_FILE, script.text()))
        .allSatisfy(file -> assertThat(ROOT.resolve(file)).exists());
    assertThat(matches(TEST_CLASS, script.text()))
        .allMatch(test -> Manual.sources().anyMatch(file -> file.endsWith(test + ".java")));
  }

  @Test
  void everyOptionIsInTheManual() {
    String manual = Manual.pages().stream().map(Manual::read).collect(joining());
    List<String> options =
        commands()
            .flatMap(command -> command.getCommandSpec().options().stream())
            .map(OptionSpec::longestName)
            .toList();

    assertThat(matches(Pattern.compile("--[a-z-]+"), manual)).containsAll(options);
  }

  private static Stream<CommandLine> commands() {
    CommandLine asap = new CommandLine(Main.class);
    return Stream.concat(Stream.of(asap), asap.getSubcommands().values().stream());
  }

  private static Stream<String> matches(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(MatchResult::group);
  }
}
