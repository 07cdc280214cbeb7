package io.asap.export.prometheus.verify;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.asap.input.TextFiles;
import io.asap.workload.InputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** What an export promises, as {@code asap verify} reads it from the export's folder. */
public record RuleManifest(int version, List<Recorded> rules, List<Reader> readers) {
  public static final String FILE = "asap.manifest";
  private static final int VERSION = 2;
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(
              DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES);

  /**
   * A rule that some rewritten query reads.
   *
   * @param isInGroup whether it is deployed with its readers, and so needs no history
   * @param historyMillis how far back its readers reach
   */
  public record Recorded(
      String name,
      String expression,
      long intervalMillis,
      long offsetMillis,
      boolean isInGroup,
      long historyMillis) {}

  public record Texts(String original, String rewritten) {
    public Texts map(UnaryOperator<String> change) {
      return new Texts(change.apply(original), change.apply(rewritten));
    }
  }

  /**
   * One view in which the error of an estimate is measured.
   *
   * @param parts the subexpressions that are not exact, which say more if the whole has no result
   * @param isAtTicks whether it stands for the value of the last tick, rather than of the present
   */
  public record Trial(Texts whole, List<Texts> parts, boolean isAtTicks) {
    public Trial map(UnaryOperator<String> change) {
      return new Trial(
          whole.map(change), parts.stream().map(it -> it.map(change)).toList(), isAtTicks);
    }
  }

  /**
   * A rewritten query.
   *
   * @param windowMillis how far before a step it reads recorded series
   * @param trials none if it is exact
   */
  public record Reader(
      String name,
      Promise promise,
      double allowedError,
      boolean isRule,
      long historyMillis,
      long stepMillis,
      long windowMillis,
      Texts texts,
      List<Trial> trials,
      List<String> rules) {
    Reader map(UnaryOperator<String> change) {
      return new Reader(
          name,
          promise,
          allowedError,
          isRule,
          historyMillis,
          stepMillis,
          windowMillis,
          texts.map(change),
          trials.stream().map(it -> it.map(change)).toList(),
          rules);
    }
  }

  public RuleManifest(List<Recorded> rules, List<Reader> readers) {
    this(VERSION, rules, readers);
  }

  static RuleManifest read(Path folder) {
    Path file = folder.resolve(FILE);
    if (!Files.exists(file)) {
      throw new InputException(
          folder + " has no " + FILE + "; give the --output of 'asap export --to prometheus'");
    }
    try {
      RuleManifest manifest = JSON.readValue(TextFiles.read(file), RuleManifest.class);
      Set<String> names = manifest.rules.stream().map(Recorded::name).collect(toImmutableSet());
      if (manifest.version == VERSION
          && manifest.rules.stream().allMatch(rule -> rule.intervalMillis > 0)
          && manifest.readers.stream()
              .allMatch(it -> !it.rules.isEmpty() && names.containsAll(it.rules))) {
        return manifest;
      }
      throw new InputException(file + " is not as this version writes it; export again");
    } catch (JsonProcessingException e) {
      throw new InputException(file + " is damaged; export again", e);
    }
  }

  public List<Recorded> rulesOf(Reader reader) {
    return rules.stream().filter(rule -> reader.rules.contains(rule.name)).toList();
  }

  public String json() {
    return JSON.valueToTree(this).toPrettyString().replace(System.lineSeparator(), "\n") + "\n";
  }
}
