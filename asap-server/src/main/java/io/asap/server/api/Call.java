package io.asap.server.api;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import io.asap.promql.PromqlDurations;
import io.asap.time.Interval;
import io.asap.time.Span;
import io.asap.workload.InputException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.util.UrlEncoded;

/**
 * A request to a read route.
 *
 * @param form its parameters, still encoded, those of the body first
 */
public record Call(
    String route, boolean posted, String form, ListMultimap<String, String> parameters) {
  public static final String FORM = "application/x-www-form-urlencoded";

  /** Far enough from overflow for any window to be added. */
  private static final long MAX_MILLIS = Span.FOREVER / 4;

  /** Prometheus's clients send these for "no bound". */
  private static final Map<String, Long> ENDLESS =
      Map.of(
          "-292273086-05-16T16:47:06Z", -MAX_MILLIS,
          "292277025-08-18T07:12:54.999999999Z", MAX_MILLIS);

  public static Call of(String route, boolean posted, String form) {
    ListMultimap<String, String> parameters = ArrayListMultimap.create();
    try {
      UrlEncoded.decodeUtf8To(form, 0, form.length(), parameters::put, false, false, false);
    } catch (IllegalArgumentException e) {
      throw ApiException.badData("the parameters are not percent-encoded UTF-8");
    }
    return new Call(route, posted, form, parameters);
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
    Double seconds = Doubles.tryParse(text);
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
    Double seconds = Doubles.tryParse(text(name));
    return seconds != null && Math.abs(seconds * 1000) > MAX_MILLIS
        ? (long) Math.signum(seconds) * MAX_MILLIS
        : time(name, ifAbsent);
  }

  public long millis(String name, long ifAbsent) {
    return text(name).isEmpty() ? ifAbsent : millis(name);
  }

  public long millis(String name) {
    Double seconds = Doubles.tryParse(text(name));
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
