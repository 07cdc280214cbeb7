package io.asap.export.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import io.asap.export.prometheus.query.Promql;
import io.asap.input.YamlValue;
import io.asap.promql.PromqlDurations;
import io.asap.time.Durations;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A rule that an export may add, or one of the user's {@link EarlierRules}. */
record RecordingRule(String name, String expression, Home home) {
  static final String PREFIX = "asap:";
  static final String PANELS = "asap.panels";
  private static final Pattern GROUPING = Pattern.compile("\\bby \\(([^)]*)\\)");
  private static final Pattern OPERATION =
      Pattern.compile(
          "(?<![\\w:])(?!(?:by|without|on|ignoring|group_left|group_right|and|or|unless|bool) )([a-z_]+)(?= ?\\(| by | without )|\\[(\\w+)");
  private static final int MOST_WORDS = 4;

  /**
   * The group that evaluates a rule.
   *
   * @param group the user's own, if it is not one of the export's file
   */
  record Home(String name, long intervalMillis, long offsetMillis, @Nullable YamlValue group) {
    private static final Pattern PARTS =
        Pattern.compile(
            "asap\\.parts\\.(?<interval>%1$s)(?:\\.late\\.(?<offset>%1$s))?"
                .formatted("(?:\\d+(?:ms|[dhms]))+"));

    static Home ofParts(long intervalMillis, long offsetMillis) {
      String late = offsetMillis == 0 ? "" : ".late." + Durations.format(offsetMillis);
      return new Home(
          "asap.parts." + Durations.format(intervalMillis) + late,
          intervalMillis,
          offsetMillis,
          null);
    }

    static Optional<Home> ofParts(String name) {
      return Optional.of(PARTS.matcher(name))
          .filter(Matcher::matches)
          .map(
              it ->
                  ofParts(
                      PromqlDurations.parseMillis(it.group("interval")),
                      PromqlDurations.parseMillis(
                          Objects.requireNonNullElse(it.group("offset"), "0s"))));
    }
  }

  /**
   * Names a rule {@code asap:LABELS:METRIC:OPERATIONS_HASH}, after Prometheus's convention. The
   * name depends on nothing but the expression and its home, so it outlasts changes to the
   * workload.
   */
  static RecordingRule of(String expression, Home home) {
    String code = Promql.code(expression);
    Matcher grouping = GROUPING.matcher(code);
    String level =
        grouping.find()
            ? words(Splitter.on(", ").splitToStream(grouping.group(1)))
            : code.contains(" without (") ? "rest" : "all";
    String metric =
        Promql.selectors(Promql.algebra(expression)).get(0).metric().replaceFirst("_total$", "");
    String operations =
        words(
            OPERATION
                .matcher(code)
                .results()
                .map(it -> it.group(1) == null ? it.group(2) : it.group(1))
                .distinct());
    String hash = Hashing.sha256().hashString(home.name + "\n" + expression, UTF_8).toString();
    String name = String.join(":", level, metric, operations + "_" + hash.substring(0, 8));
    return new RecordingRule(PREFIX + name.replaceAll("[^\\w:]", "_"), expression, home);
  }

  boolean isNew() {
    return name.startsWith(PREFIX);
  }

  private static String words(Stream<String> all) {
    return all.limit(MOST_WORDS).collect(joining("_"));
  }
}
