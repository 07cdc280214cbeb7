package io.asap.export.prometheus.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.asap.promql.PromqlDurations;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A query with placeholders for Grafana's variables, which pass through the algebra and become the
 * variables again once it is printed.
 *
 * <pre>
 *   rate(x{job="$job"}[$__rate_interval])  =&gt;  rate(x{job=~"asapvar3d22246a6f6222"}[2m1ms])
 * </pre>
 *
 * <p>A matcher spells its operator and its string in hexadecimal, so panels with the same matcher
 * share groups. A duration is that of the default view and some milliseconds, so its cost is right.
 */
public final class PanelTemplate {
  private static final String MARK = "asapvar";
  private static final String REFERENCE =
      "\\$\\w++|\\$\\{\\w++(?:\\.[^:}]++)?(?::[^}]++)?\\}|\\[\\[\\w++(?::\\w++)?\\]\\]";
  private static final String DURATION = "(?:\\w|" + REFERENCE + ")++";
  private static final Pattern REFERENCES = Pattern.compile(REFERENCE);
  private static final Pattern TOKENS =
      Pattern.compile(
          String.join(
                  "|",
                  "(?<![\\w.$])(?<label>%1$s|\\w++)\\s*+(?<operator>=~|!~|!=|=)\\s*+(?<text>%1$s)",
                  "(?<string>%1$s)",
                  "#[^\\n]*+",
                  "\\[\\s*+(?<range>%2$s)\\s*+(?:(?<colon>:)\\s*+(?<step>%2$s)?\\s*+)?\\]",
                  "\\b(?i:offset)\\s++(?<offset>%2$s)",
                  "(?<reference>%3$s)")
              .formatted(Promql.STRING, DURATION, REFERENCE));
  private static final Pattern PLACEHOLDERS =
      Pattern.compile(
          "=~\""
              + MARK
              + "(\\p{XDigit}++)\"|"
              + Promql.STRING
              + "|\\b\\d\\w*ms\\b|\\b\\d+\\.\\d+\\b");
  private static final Pattern STEPS =
      Pattern.compile("\\$(?:__(?:rate_)?interval(?:_ms)?\\b|\\{__(?:rate_)?interval(?:_ms)?})");

  private final UnaryOperator<String> fill;
  private final Map<String, String> durations = new HashMap<>();
  private final Set<LabelMatcher> broad = new HashSet<>();
  private final String written;
  private final String text;

  /**
   * Reads a query, whose variables {@code fill} knows. If that is null, it has none.
   *
   * @throws InputException with the reason why the query cannot be rewritten
   */
  PanelTemplate(String written, @Nullable UnaryOperator<String> fill) {
    this.fill = fill == null ? UnaryOperator.identity() : fill;
    this.written = written;
    if (written.contains(MARK)) {
      throw new InputException("it has the word " + MARK + ", which stands for a variable");
    }
    if (fill == null) {
      text = written;
      return;
    }
    Matcher token = TOKENS.matcher(written);
    StringBuilder replaced = new StringBuilder();
    while (token.find()) {
      boolean varies = !token.group().startsWith("#") && REFERENCES.matcher(token.group()).find();
      token.appendReplacement(
          replaced, Matcher.quoteReplacement(varies ? placeholder(token) : token.group()));
    }
    text = token.appendTail(replaced).toString();
  }

  private String placeholder(Matcher token) {
    if (token.group("range") != null) {
      String step = Objects.requireNonNullElse(token.group("step"), "");
      return "["
          + duration(token.group("range"))
          + (token.group("colon") == null ? "" : ":" + duration(step))
          + "]";
    } else if (token.group("offset") != null) {
      return "offset " + duration(token.group("offset"));
    } else if (token.group("string") != null
        && !REFERENCES.matcher(token.group().replaceAll("\\$\\{?\\d+", "")).find()) {
      return token.group();
    }
    String label = token.group("label");
    if (label == null || label.contains(Labels.NAME) || REFERENCES.matcher(label).find()) {
      throw new InputException("a variable stands for more than a label's value or a duration");
    }
    String condition = token.group("operator") + token.group("text");
    String value = MARK + HexFormat.of().formatHex(condition.getBytes(UTF_8));
    LabelMatcher saved = saved(token.group());
    if (saved.isNegated()
        || (condition.startsWith("=~") && saved.text().matches("\\(?(\\.[*+])+\\)?"))) {
      broad.add(new LabelMatcher(saved.name(), "=~", value));
    }
    return label + "=~\"" + value + "\"";
  }

  private String duration(String piece) {
    if (!REFERENCES.matcher(piece).find()) {
      return piece;
    }
    long millis = PromqlDurations.parseMillis(fill.apply(piece));
    String placeholder;
    do {
      placeholder = Durations.format(++millis);
    } while (written.contains(millis % 1000 + "ms")
        || !durations.getOrDefault(placeholder, piece).equals(piece));
    durations.put(placeholder, piece);
    return placeholder;
  }

  String text() {
    return text;
  }

  public boolean isRateInterval(String printed) {
    return restore(printed).matches("\\$\\{?__rate_interval}?");
  }

  /** Returns the default view's {@code $__interval}. */
  public long intervalMillis() {
    return PromqlDurations.parseMillis(fill.apply("$__interval"));
  }

  public long rateIntervalMillis() {
    return PromqlDurations.parseMillis(fill.apply("$__rate_interval"));
  }

  /** Returns a duration that stands for {@code $__interval}. */
  public String interval() {
    return duration("$__interval");
  }

  /** Returns a number that stands for the seconds of {@code $__rate_interval}. */
  public String rateIntervalSeconds() {
    String placeholder = rateIntervalMillis() / 1000 + ".000314159";
    durations.put(placeholder, "($__rate_interval_ms / 1000)");
    return placeholder;
  }

  /** Returns what stands for a label's value until a server is asked. */
  public static String unsavedValue(String label) {
    return "asapany" + HexFormat.of().formatHex(label.getBytes(UTF_8));
  }

  static boolean hasVariable(String text) {
    return REFERENCES.matcher(text).find();
  }

  public static boolean isParameter(LabelMatcher matcher) {
    return matcher.text().startsWith(MARK);
  }

  /**
   * Returns whether a matcher is a parameter that passes one value. In hexadecimal, = is 3d and ~
   * 7e.
   */
  static boolean isEquality(LabelMatcher matcher) {
    return matcher.text().startsWith(MARK + "3d") && !matcher.text().startsWith(MARK + "3d7e");
  }

  /** Returns the parameters that pass nearly every series in the default view. */
  public Set<LabelMatcher> broadParameters() {
    return broad;
  }

  public boolean hasPlaceholder(String printed) {
    return !restore(printed).equals(printed);
  }

  /** Puts the variables back into a query that was printed. */
  public String restore(String printed) {
    return PLACEHOLDERS
        .matcher(printed)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1) == null
                        ? durations.getOrDefault(found.group(), found.group())
                        : new String(HexFormat.of().parseHex(found.group(1)), UTF_8)));
  }

  /** Returns a printed query as the default view asks it. */
  public String asked(String printed) {
    return filled(restore(printed));
  }

  /** Where no value is saved, {@code fill} turns an equality into a pattern. This keeps it one. */
  private String filled(String query) {
    Matcher token = TOKENS.matcher(query);
    StringBuilder marked = new StringBuilder();
    while (token.find()) {
      if ("=".equals(token.group("operator")) && hasVariable(token.group("text"))) {
        LabelMatcher saved = saved(token.group());
        if (!saved.operator().equals("=")) {
          token.appendReplacement(
              marked,
              Matcher.quoteReplacement(
                  token.group("label") + "=" + Promql.quote(unsavedValue(saved.name()))));
        }
      }
    }
    return fill.apply(token.appendTail(marked).toString());
  }

  private LabelMatcher saved(String matcher) {
    return Promql.FRONTEND.selector(fill.apply("x{" + matcher + "}")).get(1);
  }

  /** Returns a printed query as it is asked once a viewer has zoomed out to at least some step. */
  public String askedZoomedOut(String printed, long stepMillis) {
    // Grafana's rate interval is the larger of a step plus a scrape, and four scrapes.
    long scrape = Math.min(rateIntervalMillis() - intervalMillis(), rateIntervalMillis() / 4);
    long step = Math.max(intervalMillis(), stepMillis);
    long rate = Math.max(step + Math.max(0, scrape), rateIntervalMillis());
    return filled(
        STEPS
            .matcher(restore(printed))
            .replaceAll(
                found -> {
                  long millis = found.group().contains("rate") ? rate : step;
                  return found.group().contains("_ms")
                      ? String.valueOf(millis)
                      : Durations.format(millis);
                }));
  }

  /** Returns the pattern of a printed query with any values for its variables. */
  public Pattern bindings(String printed) {
    StringBuilder pattern = new StringBuilder();
    int position = 0;
    for (MatchResult found : PLACEHOLDERS.matcher(printed).results().toList()) {
      if (found.group(1) != null || durations.containsKey(found.group())) {
        pattern.append(Pattern.quote(printed.substring(position, found.start())));
        pattern.append(found.group(1) == null ? "\\w+" : "(?:=~|!~|!=|=)(?:" + Promql.STRING + ")");
        position = found.end();
      }
    }
    return Pattern.compile(pattern + Pattern.quote(printed.substring(position)));
  }
}
