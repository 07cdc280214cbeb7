package io.asap.export.sql;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.calcite.util.TimestampString;

/** Keeps names and values apart from the SQL around them. */
final class SqlText {
  private static final List<Map.Entry<String, Long>> UNITS =
      List.of(
          Map.entry("hours", 3_600_000L),
          Map.entry("minutes", 60_000L),
          Map.entry("seconds", 1000L),
          Map.entry("milliseconds", 1L));

  private SqlText() {}

  static String name(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** Returns a name in the export's schema. It must need no quotes. */
  static String own(String name) {
    return SqlEngine.SCHEMA + "." + name;
  }

  /** Returns the body of a function, between tags that it does not hold. */
  static String body(String code) {
    String tag = "$asap$";
    while (code.contains(tag)) {
      tag = "$asap_" + tag.substring(1);
    }
    return tag + "\n" + code.stripTrailing() + "\n" + tag;
  }

  static String comment(String text) {
    return "-- " + text.replaceAll("[\\p{Cntrl}\\u0085\\u2028\\u2029]", " ");
  }

  /** Indents SQL, but not the further lines of a literal or a name. */
  static String indent(String sql, int spaces) {
    String margin = " ".repeat(spaces);
    return margin
        + Pattern.compile("--[^\\n]*+|'[^']*+'|\"[^\"]*+\"|\\n(?=.)")
            .matcher(sql)
            .replaceAll(found -> found.group().equals("\n") ? "\n" + margin : "$0");
  }

  static String interval(long millis) {
    Map.Entry<String, Long> unit =
        UNITS.stream().filter(it -> millis % it.getValue() == 0).findFirst().orElseThrow();
    long count = millis / unit.getValue();
    return "interval '%d %s'"
        .formatted(count, count == 1 ? unit.getKey().replaceFirst("s$", "") : unit.getKey());
  }

  /** Returns the start of the window of a {@code timestamp}. */
  static String window(SqlEngine engine, String time, long widthMillis, long originMillis) {
    return "%s(%s, %s, timestamp '%s')"
        .formatted(
            engine == SqlEngine.POSTGRESQL ? "date_bin" : "time_bucket",
            interval(widthMillis),
            time,
            TimestampString.fromMillisSinceEpoch(originMillis).toString().replace(" 00:00:00", ""));
  }
}
