package io.asap.cli;

import io.asap.accuracy.Guarantee;
import java.time.Duration;
import java.util.List;

/** Writes quantities for people, with three significant digits. */
final class Figures {
  private static final List<String> SIZES = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB");
  private static final int NAMES_SHOWN = 4;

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
    if (cores >= 0.1 || cores == 0) {
      return Guarantee.brief(cores) + " cores";
    }
    return cores >= 1e-4
        ? Guarantee.brief(cores * 1e3) + " millicores"
        : Guarantee.brief(cores * 1e6) + " microcores";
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
    String text = String.join(", ", names.subList(0, shown));
    return (text.length() > width ? "…" + text.substring(text.length() - width + 1) : text)
        + (names.size() > shown ? " and " + (names.size() - shown) + " more" : "");
  }

  static String names(List<String> names) {
    return names(names, Integer.MAX_VALUE);
  }
}
