package io.asap.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Reads a target from text such as {@code relative=0.01, confidence=0.999} or {@code exact}. */
public final class Targets {
  private static final List<String> METRICS = List.of("relative", "absolute", "rank", "frequency");
  public static final List<String> KEYS =
      Stream.concat(METRICS.stream(), Stream.of("confidence", "membership")).toList();
  private static final CharMatcher PADDING = CharMatcher.whitespace().or(CharMatcher.anyOf("'\""));

  private Targets() {}

  public static Target parse(String text) {
    if (PADDING.trimFrom(text).equalsIgnoreCase("exact")) {
      return Target.EXACT;
    }
    if (!text.contains("=")) {
      throw new InputException(
          "'" + text + "' is not a target; write exact, or a metric and an error: relative=0.01");
    }
    return of(options(text));
  }

  /** Returns the target that some of the {@link #KEYS} describe. */
  public static Target of(Map<String, String> options) {
    List<String> metrics = METRICS.stream().filter(options::containsKey).toList();
    if (metrics.size() != 1) {
      throw new InputException(
          "a target is exact or has one of the keys relative, absolute, rank and frequency;"
              + " write for example relative='0.01'");
    }
    String metric = metrics.get(0);
    try {
      Target target =
          Target.of(ErrorMetric.valueOf(metric.toUpperCase(Locale.ROOT)), number(options, metric));
      if (options.containsKey("confidence")) {
        target = target.withConfidence(number(options, "confidence"));
      }
      String membership = options.get("membership");
      if (membership != null && !membership.equalsIgnoreCase("exact")) {
        throw new InputException("membership can only be 'exact'; leave it out otherwise");
      }
      return membership == null ? target : target.withExactMembership();
    } catch (IllegalArgumentException e) {
      throw new InputException(String.valueOf(e.getMessage()), e);
    }
  }

  private static Map<String, String> options(String text) {
    Map<String, String> options = new HashMap<>();
    for (String option : Splitter.on(',').trimResults().omitEmptyStrings().split(text)) {
      List<String> parts = Splitter.on('=').limit(2).trimResults(PADDING).splitToList(option);
      String key = parts.get(0).toLowerCase(Locale.ROOT);
      if (!KEYS.contains(key)) {
        throw new InputException(
            "unknown accuracy key '%s'; did you mean '%s'?"
                .formatted(parts.get(0), Spelling.nearest(key, KEYS).orElseThrow()));
      }
      if (options.put(key, parts.size() == 2 ? parts.get(1) : "") != null) {
        throw new InputException("the accuracy key '%s' is given twice; keep one".formatted(key));
      }
    }
    return options;
  }

  private static double number(Map<String, String> options, String key) {
    String text = requireNonNull(options.get(key));
    try {
      return new BigDecimal(text).doubleValue();
    } catch (NumberFormatException e) {
      throw new InputException(
          "%s must be a number, but is '%s'; write a decimal such as 0.01".formatted(key, text), e);
    }
  }
}
