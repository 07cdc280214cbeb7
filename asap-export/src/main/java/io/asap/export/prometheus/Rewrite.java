package io.asap.export.prometheus;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import io.asap.export.prometheus.query.ComparedOperands;
import io.asap.export.prometheus.query.EditableQuery;
import io.asap.export.prometheus.query.EmptyTerms;
import io.asap.export.prometheus.query.Promql;
import io.asap.export.prometheus.verify.Promise;
import io.asap.export.prometheus.verify.RuleManifest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One way to ask a query.
 *
 * @param text its PromQL, with placeholders
 * @param reads none if it is the query as it stands
 * @param emptyTerms the aggregated rates that stay as they are, since they have no series
 * @param derived how those of its rules are recorded that do not read samples themselves
 */
record Rewrite(
    EditableQuery query,
    String text,
    List<RecordedVector.Read> reads,
    List<String> emptyTerms,
    List<DerivedRule> derived) {
  /** The printer spells out the argument of {@code hour()} and its kin. */
  private static final Pattern READS_CLOCK = Pattern.compile("(?<![\\w:])time(stamp)?\\(");

  /**
   * Noise shows most where a step holds few parts, and series that come and go where it has many.
   */
  private static final List<Duration> ZOOMED_OUT_STEPS =
      List.of(Duration.ofMinutes(1), Duration.ofMinutes(2), Duration.ofMinutes(10));

  /** Returns whether it combines the present time with values of the last tick. */
  boolean mixesTimes() {
    return !query.isRule() && !reads.isEmpty() && READS_CLOCK.matcher(Promql.code(text)).find();
  }

  /** Returns a rewrite of this one, which reads further rules. */
  Rewrite reading(String text, List<RecordedVector.Read> more, List<String> emptyTerms) {
    return new Rewrite(
        query, text, Stream.concat(reads.stream(), more.stream()).toList(), emptyTerms, derived);
  }

  /** Returns it with those of its rules derived that can be. */
  Rewrite deriving(Map<RecordingRule, DerivedRule> possible) {
    return new Rewrite(
        query,
        text,
        reads,
        emptyTerms,
        reads.stream()
            .flatMap(it -> Stream.ofNullable(possible.get(it.rule())))
            .distinct()
            .toList());
  }

  List<RecordingRule> newRules() {
    return reads.stream().map(RecordedVector.Read::rule).filter(RecordingRule::isNew).toList();
  }

  Promise promise() {
    if (reads.stream().anyMatch(read -> read.comparison() != null)) {
      return Promise.MEASURED;
    }
    return query.isRule() || reads.isEmpty() ? Promise.EXACT : Promise.LAST_TICK;
  }

  static RuleManifest manifest(List<Rewrite> rewrites, double allowedError) {
    Map<RecordingRule, Long> histories = new TreeMap<>(Comparator.comparing(RecordingRule::name));
    for (Rewrite rewrite : rewrites) {
      long history = rewrite.query().schedule().historyMillis();
      rewrite
          .reads()
          .forEach(read -> histories.merge(read.rule(), history + read.reachMillis(), Math::max));
    }
    List<RuleManifest.Recorded> rules = new ArrayList<>();
    histories.forEach(
        (rule, history) ->
            rules.add(
                new RuleManifest.Recorded(
                    rule.name(),
                    rule.expression(),
                    rule.home().intervalMillis(),
                    rule.home().offsetMillis(),
                    rule.home().group() != null,
                    history)));
    return new RuleManifest(rules, rewrites.stream().map(it -> it.describe(allowedError)).toList());
  }

  /** Returns what {@code verify} needs to know of it, with the default view's values filled in. */
  private RuleManifest.Reader describe(double allowedError) {
    return new RuleManifest.Reader(
        query.name(),
        promise(),
        promise() == Promise.MEASURED ? allowedError : 0,
        query.isRule(),
        query.schedule().historyMillis(),
        query.schedule().intervalMillis(),
        reads.stream().mapToLong(RecordedVector.Read::reachMillis).max().orElse(0),
        whole().map(query.template()::asked),
        trials(),
        reads.stream().map(read -> read.rule().name()).distinct().toList());
  }

  private RuleManifest.Texts whole() {
    return new RuleManifest.Texts(Promql.oneLine(query.expression().text()), text);
  }

  /**
   * A panel that follows the zoom may be exact in its default view, so it is tried in others too.
   */
  private List<RuleManifest.Trial> trials() {
    List<RecordedVector.Read> estimates =
        reads.stream().filter(read -> read.comparison() != null).toList();
    if (estimates.isEmpty()) {
      return List.of();
    }
    List<RuleManifest.Texts> parts = new ArrayList<>();
    estimates.forEach(read -> parts.add(requireNonNull(read.comparison())));
    UnaryOperator<String> withZeros = it -> EmptyTerms.withZeros(it, emptyTerms);
    RuleManifest.Texts filled = new RuleManifest.Texts(query.printed(), text).map(withZeros);
    if (query.isRule()) {
      // The error of a difference can be far larger than that of its terms.
      Streams.zip(
              ComparedOperands.of(query.printed()).stream(),
              ComparedOperands.of(text).stream(),
              RuleManifest.Texts::new)
          .filter(
              it ->
                  estimates.stream().anyMatch(read -> it.rewritten().contains(read.rule().name())))
          .map(it -> it.map(withZeros))
          .forEach(parts::add);
      if (ComparedOperands.of(text).isEmpty() && !emptyTerms.isEmpty()) {
        parts.add(filled);
      }
    }
    Predicate<RecordedVector.Read> followsZoom =
        read -> read.rule().home().name().equals(RecordingRule.PANELS);
    List<UnaryOperator<String>> views = new ArrayList<>(List.of(query.template()::asked));
    if (estimates.stream().anyMatch(followsZoom)) {
      ZOOMED_OUT_STEPS.forEach(
          step -> views.add(it -> query.template().askedZoomedOut(it, step.toMillis())));
    }
    RuleManifest.Trial trial =
        new RuleManifest.Trial(
            whole(), parts.stream().distinct().toList(), estimates.stream().allMatch(followsZoom));
    // What follows a comparison is tried as a whole, which need not have an answer.
    Stream<RuleManifest.Trial> afterComparisons =
        filled.rewritten().equals(text) || parts.contains(filled)
            ? Stream.of()
            : Stream.of(new RuleManifest.Trial(filled, List.of(), false));
    return Stream.concat(views.stream().map(trial::map), afterComparisons).distinct().toList();
  }
}
