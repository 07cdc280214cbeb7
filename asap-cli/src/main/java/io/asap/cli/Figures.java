package io.asap.cli;

import com.google.common.base.CharMatcher;
import io.asap.accuracy.Guarantee;
import java.time.Duration;
import java.util.List;
import org.apache.commons.text.WordUtils;

/** Writes quantities for people, with three significant digits. */
final class Figures {
  private static final List<String> SIZES = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB");
  private static final int NAMES_SHOWN = 4;
  private static final int WIDTH = 100;

  private Figures() {}

  static String bytes(double bytes) {
    int unit = 0;
    double scaled = bytes;
    for (; scaled >= 1000 && unit < SIZES.size() - 1; unit++) {
      scaled /= 1024;
    }
    return Guarantee.brief(scaled) + " " + SIZES.get(unit);
  }

  static String cores(double cores) {
    return cores(cores, cores);
  }

  /** Writes a cost in the unit that suits another, so that the two compare at a glance. */
  static String cores(double cores, double like) {
    if (like >= 0.1 || like == 0) {
      return Guarantee.brief(cores) + " cores";
    }
    return like >= 1e-4
        ? Guarantee.brief(cores * 1e3) + " millicores"
        : Guarantee.brief(cores * 1e6) + " microcores";
  }

  /** Returns a user's text without what would break a line or steer a terminal. */
  static String oneLine(String text) {
    return CharMatcher.whitespace().or(CharMatcher.javaIsoControl()).trimAndCollapseFrom(text, ' ');
  }

  /** Breaks a text into lines that fit a screen, with an indent before all but the first. */
  static String wrapped(String text, String indent) {
    return WordUtils.wrap(text, WIDTH - indent.length(), System.lineSeparator() + indent, false);
  }

  static String seconds(Duration time) {
    return Guarantee.brief(time.toNanos() / 1e9) + " s";
  }

  /** Compares the plan's figure with the baseline's, as in {@code 12× less}. */
  static String saving(double plan, double baseline) {
    if (Math.abs(plan - baseline) <= 0.005 * baseline) {
      return "the same";
    } else if (plan == 0 || baseline == 0) {
      return plan < baseline ? "less" : "more";
    }
    return plan < baseline
        ? Guarantee.brief(baseline / plan) + "× less"
        : Guarantee.brief(plan / baseline) + "× more";
  }

  static String count(long count, String one, String many) {
    return count + " " + (count == 1 ? one : many);
  }

  /** Lists as many names as fit a width. One that is too long alone loses its start. */
  static String names(List<String> names, int width) {
    int shown = Math.min(names.size(), NAMES_SHOWN);
    while (shown > 1 && String.join(", ", names.subList(0, shown)).length() > width) {
      shown--;
    }
    String text = oneLine(String.join(", ", names.subList(0, shown)));
    return (text.length() > width ? "…" + text.substring(text.length() - width + 1) : text)
        + (names.size() > shown ? " and " + (names.size() - shown) + " more" : "");
  }

  static String names(List<String> names) {
    return names(names, Integer.MAX_VALUE);
  }
}
