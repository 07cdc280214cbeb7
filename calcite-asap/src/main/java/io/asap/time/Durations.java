package io.asap.time;

/** Writes lengths of time as PromQL does: {@code 1h30m}, {@code 250ms}. */
public final class Durations {
  private static final long[] UNIT_MILLIS = {86_400_000, 3_600_000, 60_000, 1000, 1};
  private static final String[] UNIT_NAMES = {"d", "h", "m", "s", "ms"};

  private Durations() {}

  public static String format(long millis) {
    if (millis == 0) {
      return "0s";
    }
    StringBuilder text = new StringBuilder(millis < 0 ? "-" : "");
    long rest = Math.abs(millis);
    for (int i = 0; i < UNIT_MILLIS.length; i++) {
      if (rest >= UNIT_MILLIS[i]) {
        text.append(rest / UNIT_MILLIS[i]).append(UNIT_NAMES[i]);
        rest %= UNIT_MILLIS[i];
      }
    }
    return text.toString();
  }
}
