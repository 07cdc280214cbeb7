package io.asap.server.api;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.primitives.Ints;
import io.asap.promql.PromqlDurations;
import io.asap.time.Interval;
import io.asap.time.Span;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request to a read route.
 *
 * @param form its parameters, still encoded, those of the body first
 */
public record Call(
    String route, boolean posted, String form, ListMultimap<String, String> parameters) {
  public static final String FORM = "application/x-www-form-urlencoded";

  private static final CharMatcher NUMERAL = CharMatcher.anyOf("0123456789.+-eE");

  /** Far enough from overflow for any window to be added. */
  private static final long MAX_MILLIS = Span.FOREVER / 4;

  /** Prometheus's clients send these for "no bound". */
  private static final Map<String, Long> ENDLESS =
      Map.of(
          "-292273086-05-16T16:47:06Z", -MAX_MILLIS,
          "292277025-08-18T07:12:54.999999999Z", MAX_MILLIS);

  public static Call of(String route, boolean posted, String form) {
    ListMultimap<String, String> parameters = ArrayListMultimap.create();
    byte[] bytes = form.getBytes(StandardCharsets.UTF_8);
    for (int from = 0; from < bytes.length; ) {
      int to = find('&', bytes, from, bytes.length);
      int equals = find('=', bytes, from, to);
      if (from < to) {
        parameters.put(decode(bytes, from, equals), decode(bytes, Math.min(equals + 1, to), to));
      }
      from = to + 1;
    }
    return new Call(route, posted, form, parameters);
  }

  /** Returns a call with some parameters, given as names and values in turn. */
  public static Call to(String route, boolean posted, String... parameters) {
    StringBuilder form = new StringBuilder();
    for (int i = 0; i < parameters.length; i++) {
      form.append(i == 0 ? "" : i % 2 == 0 ? "&" : "=")
          .append(URLEncoder.encode(parameters[i], StandardCharsets.UTF_8));
    }
    return of(route, posted, form.toString());
  }

  /** Returns a time or a duration as a parameter has it. */
  public static String seconds(long millis) {
    return BigDecimal.valueOf(millis, 3).toPlainString();
  }

  private static int find(char wanted, byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && bytes[at] != wanted) {
      at++;
    }
    return at;
  }

  /** Decodes in place. A dashboard sends a hundred long queries in a row, nearly all escapes. */
  private static String decode(byte[] bytes, int from, int to) {
    int end = from;
    for (int at = from; at < to; at++) {
      int next = bytes[at];
      if (next == '%') {
        if (at + 2 >= to
            || !HexFormat.isHexDigit(bytes[at + 1])
            || !HexFormat.isHexDigit(bytes[at + 2])) {
          throw malformed();
        }
        next = HexFormat.fromHexDigit(bytes[at + 1]) << 4 | HexFormat.fromHexDigit(bytes[at + 2]);
        at += 2;
      } else if (next == '+') {
        next = ' ';
      }
      bytes[end++] = (byte) next;
    }
    if (!Utf8.isWellFormed(bytes, from, end - from)) {
      throw malformed();
    }
    return new String(bytes, from, end - from, StandardCharsets.UTF_8);
  }

  private static ApiException malformed() {
    return ApiException.badData("the parameters are not percent-encoded UTF-8");
  }

  /** Java's own syntax would also take {@code 1d} for the number 1. */
  private static @Nullable Double number(String text) {
    try {
      return !text.isEmpty() && NUMERAL.matchesAllOf(text) ? Double.valueOf(text) : null;
    } catch (NumberFormatException e) {
      return null;
    }
  }

  public String text(String name) {
    List<String> values = parameters.get(name);
    return values.isEmpty() ? "" : values.get(0);
  }

  public long time(String name, long ifAbsent) {
    return text(name).isEmpty() ? ifAbsent : time(name);
  }

  public long time(String name) {
    String text = text(name);
    Double seconds = number(text);
    if (seconds != null && Math.abs(seconds * 1000) <= MAX_MILLIS) {
      return Math.round(seconds * 1000);
    }
    try {
      Long endless = ENDLESS.get(text);
      return endless != null ? endless : OffsetDateTime.parse(text).toInstant().toEpochMilli();
    } catch (DateTimeParseException | ArithmeticException e) {
      throw invalid(name, "give seconds since 1970, or a time such as 2025-01-31T12:00:00Z");
    }
  }

  /** Returns the times from {@code start} through {@code end}, either of which may be absent. */
  public Interval period() {
    return new Interval(bound("start", -MAX_MILLIS) - 1, bound("end", MAX_MILLIS));
  }

  private long bound(String name, long ifAbsent) {
    Double seconds = number(text(name));
    return seconds != null && Math.abs(seconds * 1000) > MAX_MILLIS
        ? (long) Math.signum(seconds) * MAX_MILLIS
        : time(name, ifAbsent);
  }

  /** As in Prometheus, a duration of 0 stands for the default. */
  public long millis(String name, long ifAbsent) {
    return text(name).isEmpty() || text(name).matches("0+(\\.0*|m?s)?") ? ifAbsent : millis(name);
  }

  public long millis(String name) {
    Double seconds = number(text(name));
    try {
      long millis =
          seconds == null ? PromqlDurations.parseMillis(text(name)) : Math.round(seconds * 1000);
      if (millis <= 0 || millis > MAX_MILLIS) {
        throw invalid(name, "give a positive duration, in seconds or as in 1m30s");
      }
      return millis;
    } catch (InputException e) {
      throw invalid(name, requireNonNull(e.getMessage()));
    }
  }

  /**
   * Returns the first few of some results, as {@code limit} asks, and warns if any are left out.
   */
  public <T> List<T> limited(List<T> results, Collection<String> warnings) {
    Integer limit = text("limit").isEmpty() ? Integer.valueOf(0) : Ints.tryParse(text("limit"));
    if (limit == null || limit < 0) {
      throw invalid("limit", "give a whole number, or 0 for no limit");
    } else if (limit == 0 || results.size() <= limit) {
      return results;
    }
    warnings.add("results truncated due to limit");
    return results.subList(0, limit);
  }

  public static ApiException invalid(String name, String cure) {
    return ApiException.badData("invalid parameter \"" + name + "\": " + cure);
  }
}
