package io.asap.importer;

import static java.util.Objects.requireNonNull;

import io.asap.input.Times;
import io.asap.promql.PromqlDurations;
import io.asap.workload.InputException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads Grafana's lengths of time and its ranges, such as {@code now-1d/d} to {@code now}. */
final class GrafanaTimes {
  private static final long DAY = 86_400_000;
  private static final Map<String, Long> UNITS =
      Map.of(
          "s",
          1000L,
          "m",
          60_000L,
          "h",
          3_600_000L,
          "d",
          DAY,
          "w",
          7 * DAY,
          "M",
          30 * DAY,
          "Q",
          91 * DAY,
          "y",
          365 * DAY);
  private static final String TERM = "([-+/])(\\d{0,6})f?([smhdwMQy])";
  private static final Pattern TERMS = Pattern.compile(TERM);
  private static final Pattern RELATIVE = Pattern.compile("now(?:" + TERM + "){0,8}");

  /** A time axis that starts some time ago. */
  record Axis(long agoMillis, long lengthMillis) {}

  private GrafanaTimes() {}

  /**
   * Parses a length. Older dashboards put {@code >} before a least step; a bare number is seconds.
   */
  static long millis(String text) {
    String length = text.replaceFirst("^>\\s*", "");
    if (length.matches("\\d{1,6}[MQ]")) {
      return ago("now-" + length, false);
    }
    return PromqlDurations.parseMillis(length.matches("\\d+") ? length + "s" : length);
  }

  /** Parses a panel's own range, which ends now. */
  static Axis last(String text) {
    return between(text.startsWith("now") ? text : "now-" + text, "now");
  }

  /** Returns the axis at its longest. One between fixed times counts as if it ended now. */
  static Axis between(String from, String to) {
    Axis axis;
    if (from.startsWith("now") && to.startsWith("now")) {
      long start = ago(from, true);
      axis = new Axis(start, start - Math.max(0, ago(to, false)));
    } else if (from.startsWith("now") || to.startsWith("now")) {
      throw new InputException(
          "'%s' and '%s' must both be fixed times or both start with 'now'; save a range such as now-6h"
              .formatted(from, to));
    } else {
      long length = Times.parse(to) - Times.parse(from);
      axis = new Axis(length, length);
    }
    if (axis.lengthMillis <= 0) {
      throw new InputException(
          "no past time lies between '%s' and '%s'; save a range such as now-6h"
              .formatted(from, to));
    }
    return axis;
  }

  /** Rounding down to the start of a unit goes back by at most that unit. */
  private static long ago(String text, boolean roundsDown) {
    String compact = text.replace(" ", "");
    if (!RELATIVE.matcher(compact).matches()) {
      throw new InputException("'" + text + "' is not a time; write one such as now-6h");
    }
    long ago = 0;
    Matcher term = TERMS.matcher(compact);
    while (term.find()) {
      long count = term.group(2).isEmpty() ? 1 : Long.parseLong(term.group(2));
      long millis = count * requireNonNull(UNITS.get(term.group(3)));
      ago +=
          switch (term.group(1)) {
            case "-" -> millis;
            case "+" -> -millis;
            default -> roundsDown ? millis : 0;
          };
    }
    return ago;
  }
}
