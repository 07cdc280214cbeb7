package io.asap.data;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.series.Labels;
import io.asap.workload.InputException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses a series as exposition writes it: {@code name{a="b"}} or {@code {"name", "a"="b"}}. */
final class SeriesText {
  static final String EXPECTED =
      "not a sample; write name{label=\"value\"}, a number, and perhaps an epoch time";

  private static final String QUOTED = "\"(?:[^\"\\\\]++|\\\\.)*+\"";
  private static final Pattern SERIES =
      Pattern.compile("([a-zA-Z_:][\\w:]*+)?(?:\\h*\\{((?:[^\"}]++|" + QUOTED + ")*+)})?");
  private static final Pattern LABEL =
      Pattern.compile(
          "\\h*([a-zA-Z_]\\w*|" + QUOTED + ")\\h*(?:=\\h*(" + QUOTED + ")\\h*)?(?:,\\h*|$)");
  private static final Pattern ESCAPE = Pattern.compile("\\\\([n\"\\\\])");

  private SeriesText() {}

  /** Returns where the series that starts a line ends. */
  static int end(String line) {
    Matcher series = SERIES.matcher(line);
    int end = series.lookingAt() ? series.end() : 0;
    if (end == line.length()
        || !(line.charAt(end) == ' '
            || line.charAt(end) == '\t'
            || line.startsWith("}", end - 1))) {
      throw new InputException(EXPECTED);
    }
    return end;
  }

  static Labels parse(String text, Labels defaults) {
    Matcher series = SERIES.matcher(text);
    checkArgument(series.matches(), "not a series: %s", text);
    Map<String, String> labels = new HashMap<>();
    if (series.group(1) != null) {
      labels.put(Labels.NAME, series.group(1));
    }
    String list = Objects.requireNonNullElse(series.group(2), "").strip();
    Matcher label = LABEL.matcher(list);
    for (int next = 0; next < list.length(); next = label.end()) {
      if (!label.region(next, list.length()).lookingAt()
          || (label.group(2) == null && !label.group(1).startsWith("\""))) {
        throw new InputException(EXPECTED);
      }
      String name = label.group(2) == null ? Labels.NAME : unquote(label.group(1));
      if (labels.put(name, unquote(label.group(label.group(2) == null ? 1 : 2))) != null) {
        throw new InputException("the label '" + name + "' is given twice; keep one");
      }
    }
    if (labels.getOrDefault(Labels.NAME, "").isEmpty()) {
      throw new InputException(EXPECTED);
    }
    defaults.forEach(labels::putIfAbsent);
    return Labels.copyOf(labels);
  }

  private static String unquote(String text) {
    return text.startsWith("\"")
        ? ESCAPE
            .matcher(text.substring(1, text.length() - 1))
            .replaceAll(escape -> escape.group(1).equals("n") ? "\n" : "$1")
        : text;
  }
}
