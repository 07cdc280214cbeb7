package io.asap.tests.promql;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.asap.series.Labels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A line of a script such as {@code up{job="a"} 1 _ 0+2x5 stale}: labels, and a value per step. */
record ScriptSeries(Labels labels, List<Point> points) {
  enum Kind {
    FLOAT,
    MISSING,
    STALE,
    HISTOGRAM
  }

  record Point(Kind kind, double value) {}

  private static final Pattern LINE =
      Pattern.compile("([\\w:]*)(?:\\{((?:[^\"}]|\"[^\"]*\")*)\\})?(.*)");
  private static final Pattern LABEL = Pattern.compile("(\\w+)\\s*=\\s*\"([^\"]*)\"");
  private static final Pattern NUMBER =
      Pattern.compile("(?i)[+-]?(?:inf|nan|(?:\\d+\\.?\\d*|\\.\\d+)(?:e[+-]?\\d+)?)");
  private static final Pattern RUN =
      Pattern.compile("(" + NUMBER + "|_|stale|H)(" + NUMBER + "|[+-]H)?(?:x(\\d+))?");

  /** Reads a line. A bare number is a scalar's value, and has no labels. */
  static ScriptSeries parse(String line) {
    if (NUMBER.matcher(line).matches()) {
      return new ScriptSeries(Labels.EMPTY, points(line));
    }
    Matcher parts = LINE.matcher(line);
    checkArgument(parts.matches(), "not a series: %s", line);
    Map<String, String> labels = new HashMap<>(Map.of(Labels.NAME, parts.group(1)));
    LABEL
        .matcher(Objects.requireNonNullElse(parts.group(2), ""))
        .results()
        .forEach(label -> labels.put(label.group(1), label.group(2)));
    return new ScriptSeries(Labels.copyOf(labels), points(parts.group(3)));
  }

  boolean hasHistograms() {
    return points.stream().anyMatch(point -> point.kind == Kind.HISTOGRAM);
  }

  private static List<Point> points(String text) {
    List<Point> points = new ArrayList<>();
    for (String word :
        Splitter.on(CharMatcher.whitespace())
            .omitEmptyStrings()
            .split(text.replaceAll("\\{\\{.*?\\}\\}", "H"))) {
      Matcher run = RUN.matcher(word);
      checkArgument(run.matches(), "not a value: %s", word);
      Kind kind =
          switch (run.group(1)) {
            case "_" -> Kind.MISSING;
            case "stale" -> Kind.STALE;
            case "H" -> Kind.HISTOGRAM;
            default -> Kind.FLOAT;
          };
      // "1x3" is a value and three more, but "_x3" is three gaps.
      int count =
          run.group(3) == null
              ? 1
              : Integer.parseInt(run.group(3)) + (kind == Kind.MISSING ? 0 : 1);
      double value = kind == Kind.FLOAT ? number(run.group(1)) : 0;
      double increment = kind == Kind.FLOAT && run.group(2) != null ? number(run.group(2)) : 0;
      for (int i = 0; i < count; i++) {
        points.add(new Point(kind, value));
        value += increment;
      }
    }
    return points;
  }

  private static double number(String text) {
    return Double.parseDouble(
        text.toLowerCase(Locale.ROOT).replace("inf", "Infinity").replace("nan", "NaN"));
  }
}
