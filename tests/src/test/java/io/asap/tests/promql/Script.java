package io.asap.tests.promql;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.asap.promql.PromqlDurations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * A file in the language of Prometheus's {@code promqltest}, as runs of cases over the same data.
 */
record Script(String name, List<Block> blocks) {
  record Block(List<Load> loads, List<Case> cases) {}

  /**
   * Series whose samples start at time 0.
   *
   * @param convertsBuckets whether Prometheus also loads each classic histogram as a native one
   */
  record Load(long stepMillis, boolean convertsBuckets, List<ScriptSeries> series) {}

  /** Evenly spaced times, both ends included. */
  record Steps(long start, long end, long step) {
    long[] times() {
      return LongStream.iterate(start, time -> time <= end, time -> time + Math.max(1, step))
          .toArray();
    }
  }

  /**
   * One {@code eval}. An instant query has a step of 0.
   *
   * @param expectations the lines that start with {@code expect}, without that word
   */
  record Case(
      String script,
      int line,
      String query,
      Steps steps,
      List<String> expectations,
      List<ScriptSeries> result) {
    String name() {
      return script + ":" + line + ": " + query;
    }

    /** Returns what follows a kind of expectation, if the case has one. */
    Optional<String> expectation(String kind) {
      return expectations.stream()
          .filter(text -> text.startsWith(kind))
          .map(text -> text.substring(kind.length()).strip())
          .findFirst();
    }

    /** Returns the times to which the expected values belong. */
    Steps resultSteps() {
      return expectation("range vector").map(Script::steps).orElse(steps);
    }
  }

  private static final Pattern COMMAND = Pattern.compile("(clear|load\\w*|eval\\w*)(\\s.*)?");
  private static final Pattern EVAL =
      Pattern.compile(
          "eval(_fail)?\\s+(instant at \\S+|range from \\S+ to \\S+ step \\S+)\\s+(.*)");

  static Script read(Path file) throws IOException {
    String name = file.getFileName().toString();
    List<String> lines = Files.readAllLines(file).stream().map(String::strip).toList();
    List<Block> blocks = new ArrayList<>();
    List<Load> loads = new ArrayList<>();
    List<Case> cases = new ArrayList<>();
    for (int i = 0; i <= lines.size(); i++) {
      String line = i < lines.size() ? lines.get(i) : "clear";
      if (!COMMAND.matcher(line).matches()) {
        continue;
      }
      List<String> body =
          lines.stream()
              .skip(i + 1)
              .takeWhile(text -> !COMMAND.matcher(text).matches())
              .filter(text -> !text.isEmpty() && !text.startsWith("#"))
              .toList();
      if (line.startsWith("eval")) {
        cases.add(readCase(name, i + 1, line, body));
        continue;
      }
      if (!cases.isEmpty()) {
        blocks.add(new Block(List.copyOf(loads), List.copyOf(cases)));
        cases.clear();
      }
      if (line.equals("clear")) {
        loads.clear();
      } else {
        loads.add(
            new Load(
                millis(words(line).get(1)),
                line.startsWith("load_with_nhcb"),
                body.stream().map(ScriptSeries::parse).toList()));
      }
    }
    return new Script(name, blocks);
  }

  private static Case readCase(String script, int number, String line, List<String> body) {
    Matcher eval = EVAL.matcher(line);
    checkArgument(eval.matches(), "not a case: %s", line);
    List<String> expectations =
        new ArrayList<>(eval.group(1) == null ? List.of() : List.of("fail"));
    List<ScriptSeries> result = new ArrayList<>();
    for (String text : body) {
      if (text.startsWith("expect ")) {
        expectations.add(text.substring("expect ".length()));
      } else {
        result.add(ScriptSeries.parse(text));
      }
    }
    return new Case(script, number, eval.group(3), steps(eval.group(2)), expectations, result);
  }

  /** Reads a phrase that ends in {@code at T} or in {@code from T to T step D}. */
  private static Steps steps(String phrase) {
    List<String> words = Lists.reverse(words(phrase));
    long last = millis(words.get(0));
    return words.get(1).equals("at")
        ? new Steps(last, last, 0)
        : new Steps(millis(words.get(4)), millis(words.get(2)), last);
  }

  private static List<String> words(String text) {
    return Splitter.on(' ').omitEmptyStrings().splitToList(text);
  }

  private static long millis(String text) {
    return PromqlDurations.parseMillis(text.matches("\\d+") ? text + "s" : text);
  }
}
