package io.asap.export.prometheus.verify;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.asap.export.prometheus.query.Promql;
import io.asap.series.LabelMatcher;
import io.asap.time.Durations;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.util.Util;

/** Compares a rewritten query with its original, with subqueries in the place of the new rules. */
public final class DryRun {
  private static final int MEASURED_STEPS = 60;
  private static final int EXACT_STEPS = 10;

  /**
   * A rule is not measured over a server's first ticks, when its window held next to nothing. It
   * will never be evaluated at those times. It must be measured over as many later ones.
   */
  private static final int FIRST_TICKS = 15;

  private static final Pattern RECORDED =
      Pattern.compile(
          "%1$s|(?<![\\w:])(?<name>\\w*+:[\\w:]*+)(?<matchers>\\{(?:%1$s|[^}])*+\\})?(?:\\[(?<range>\\w++)\\])?(?<offset> offset \\w++)?"
              .formatted(Promql.STRING));

  /**
   * The largest relative error of any value.
   *
   * @param note why that says less than it might; empty if it is a plain measurement
   * @param isAllZero whether the original had no finite value but 0, which shows no relative error
   */
  public record Finding(double error, String note, boolean isAllZero) {
    static Finding unknown(String why) {
      return new Finding(Double.POSITIVE_INFINITY, why, false);
    }

    Finding worst(Finding other) {
      return new Finding(
          Math.max(error, other.error),
          note.isEmpty() ? other.note : note,
          isAllZero && other.isAllZero);
    }
  }

  private final PacedServer server;
  private final RuleManifest manifest;
  private final long now;
  private final Supplier<OptionalLong> firstScrape;

  public DryRun(PacedServer server, RuleManifest manifest, long now) {
    this.server = server;
    this.manifest = manifest;
    this.now = now;
    this.firstScrape = Suppliers.memoize(() -> server.firstScrape(now));
  }

  public Finding check(RuleManifest.Reader reader) {
    if (reader.trials().isEmpty()) {
      return compare(reader, reader.texts(), false);
    }
    Finding worst = new Finding(0, "", true);
    for (RuleManifest.Trial trial : reader.trials()) {
      worst = worst.error > reader.allowedError() ? worst : worst.worst(measure(reader, trial));
    }
    return worst;
  }

  /** An alert that does not fire says nothing of its error, so its parts are measured as well. */
  private Finding measure(RuleManifest.Reader reader, RuleManifest.Trial trial) {
    Finding whole = compare(reader, trial.whole(), trial.isAtTicks());
    if (whole.error > reader.allowedError() || (whole.note.isEmpty() && !reader.isRule())) {
      return whole;
    }
    Finding worst = new Finding(whole.error, "", true);
    for (RuleManifest.Texts texts : trial.parts()) {
      Finding part =
          texts.equals(trial.whole()) ? whole : compare(reader, texts, trial.isAtTicks());
      if (!part.note.isEmpty()) {
        return Finding.unknown(part.note);
      } else if (part.isAllZero && reader.isRule()) {
        return Finding.unknown("every value was zero");
      }
      worst = worst.worst(part);
    }
    return worst;
  }

  /**
   * The steps cover a graph or a window, from an hour to a day. They lie just after ticks, or else
   * halfway between them.
   */
  private Finding compare(RuleManifest.Reader reader, RuleManifest.Texts texts, boolean isAtTicks) {
    long tick =
        manifest.rulesOf(reader).stream()
            .mapToLong(RuleManifest.Recorded::intervalMillis)
            .max()
            .orElseThrow();
    long period =
        Longs.constrainToRange(
            Math.max(reader.historyMillis(), reader.windowMillis()),
            Duration.ofHours(1).toMillis(),
            Duration.ofDays(1).toMillis());
    // Scrapes that are under way would reach the second query, but not the first.
    long lastTick = Math.floorDiv(now - Duration.ofMinutes(1).toMillis(), tick) * tick;
    long end = isAtTicks ? lastTick + 1 : lastTick - tick / 2;
    boolean isMeasured = !reader.trials().isEmpty();
    long ticks = period / tick;
    if (isMeasured && reader.isRule() && firstScrape.get().isPresent()) {
      ticks = Math.min(ticks, (end - firstScrape.get().getAsLong()) / tick - FIRST_TICKS);
      if (ticks < FIRST_TICKS) {
        return Finding.unknown("the server has only just started to scrape");
      }
    }
    long count = isMeasured ? Longs.constrainToRange(ticks, 1, MEASURED_STEPS) : EXACT_STEPS;
    long step = Math.max(1, ticks / count) * tick;
    AnsweredSteps original = server.steps(texts.original(), end, step, count);
    if (original.refusal().isPresent()) {
      return new Finding(0, "the server refuses the original: " + original.refusal().get(), false);
    }
    AnsweredSteps rewritten = server.steps(inlined(texts.rewritten(), reader), end, step, count);
    String note =
        rewritten
            .refusal()
            .map(why -> "the server refuses it: " + why)
            .orElse(original.values().isEmpty() ? "no data" : "");
    return new Finding(
        Rankings.error(
            original,
            rewritten,
            AnsweredSteps::errorOf,
            query -> server.steps(query, end, step, count)),
        note,
        original.isAllZero());
  }

  private String inlined(String query, RuleManifest.Reader reader) {
    Map<String, RuleManifest.Recorded> rules =
        Maps.uniqueIndex(manifest.rulesOf(reader), RuleManifest.Recorded::name);
    Matcher found = RECORDED.matcher(query);
    StringBuilder text = new StringBuilder();
    while (found.find()) {
      RuleManifest.Recorded rule =
          found.group("name") == null ? null : rules.get(found.group("name"));
      if (rule != null) {
        String series = rule.expression();
        for (LabelMatcher matcher :
            Util.skip(
                Promql.FRONTEND.selector(
                    "x" + Objects.requireNonNullElse(found.group("matchers"), "")))) {
          series = filtered(series, matcher);
        }
        String tick = Durations.format(rule.intervalMillis());
        String offset = Objects.requireNonNullElse(found.group("offset"), "");
        String read =
            found.group("range") != null
                ? "(%s)[%s:%s]%s".formatted(series, found.group("range"), tick, offset)
                : offset.isEmpty()
                    ? "(" + series + ")"
                    : "last_over_time((%1$s)[%2$s:%2$s]%3$s)".formatted(series, tick, offset);
        found.appendReplacement(text, Matcher.quoteReplacement(read));
      }
    }
    return found.appendTail(text).toString();
  }

  /**
   * Only a selector takes matchers. So a label marks the series that match, and is taken off again.
   */
  private static String filtered(String series, LabelMatcher matcher) {
    String pattern =
        matcher.operator().endsWith("~")
            ? matcher.text()
            : matcher.text().replaceAll("\\p{Punct}", "\\\\$0");
    String marked =
        "label_replace(%s, \"__asap__\", \"1\", %s, %s)"
            .formatted(series, Promql.quote(matcher.name()), Promql.quote(pattern));
    return "label_replace(%s %s on (__asap__) label_replace(vector(1), \"__asap__\", \"1\", \"a\", \"\"), \"__asap__\", \"\", \"__asap__\", \"1\")"
        .formatted(marked, matcher.isNegated() ? "unless" : "and");
  }
}
