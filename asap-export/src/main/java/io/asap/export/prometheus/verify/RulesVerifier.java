package io.asap.export.prometheus.verify;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Range;
import io.asap.export.prometheus.verify.PacedServer.Request;
import io.asap.input.ServerAccess;
import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Checks an export on a running Prometheus, which it only reads. */
public final class RulesVerifier {
  private static final int TICKS_COMPARED = 10;
  private static final int STEPS_PER_REQUEST = 2000;

  /**
   * What was found of one rewritten query.
   *
   * @param error the largest relative error of any value
   * @param note why that says less than it might, or empty
   * @param rewrittenTime present once the query can be asked, which is when its history is whole
   */
  public record Checked(
      String name,
      Promise promise,
      double error,
      boolean passed,
      String note,
      Optional<Duration> originalTime,
      Optional<Duration> rewrittenTime) {}

  /**
   * What the server holds of a rule of the export's file.
   *
   * @param hole the latest time that its readers need, at which it should have a sample and has
   *     none
   */
  public record Held(String rule, boolean hasSamples, OptionalLong hole) {}

  /** All findings. The rules that are deployed with their readers need no history. */
  public record Findings(List<Checked> queries, List<Held> histories) {
    public boolean isDeployed() {
      return histories.stream().anyMatch(Held::hasSamples);
    }
  }

  private final PacedServer server;
  private final RuleManifest manifest;
  private final long now;

  /** Reads an export. The checks end at a time, or if that is null at the server's present. */
  public RulesVerifier(Path folder, ServerAccess access, @Nullable Long end) {
    this.manifest = RuleManifest.read(folder);
    this.server = new PacedServer(access);
    long present = server.now();
    this.now = end == null ? present : end;
  }

  /** Runs the checks, and tells from time to time what share of them is done. */
  public Findings verify(DoubleConsumer progress) {
    List<Held> histories =
        manifest.rules().stream().filter(rule -> !rule.isInGroup()).map(this::history).toList();
    // A shared rule needs no history, but can be compared only once it has some ticks.
    Stream<Held> shared =
        manifest.rules().stream().filter(RuleManifest.Recorded::isInGroup).map(this::history);
    Set<String> whole =
        Stream.concat(histories.stream(), shared)
            .filter(it -> it.hasSamples && it.hole.isEmpty())
            .map(Held::rule)
            .collect(toImmutableSet());
    DryRun dry = new DryRun(server, manifest, now);
    List<Checked> queries = new ArrayList<>();
    for (RuleManifest.Reader saved : manifest.readers()) {
      progress.accept((double) queries.size() / manifest.readers().size());
      RuleManifest.Reader reader = UnsavedValues.choose(saved, server, now);
      DryRun.Finding finding = dry.check(reader);
      boolean isReady = whole.containsAll(reader.rules());
      double error = Math.max(finding.error(), isReady ? deployedError(reader) : 0);
      Request original = request(reader, reader.texts().original());
      Request rewritten = isReady ? request(reader, reader.texts().rewritten()) : Request.NOT_SENT;
      Optional<String> refusal =
          rewritten
              .refusal()
              .filter(why -> original.refusal().isEmpty())
              .map(why -> "the server refuses it as its reader asks it: " + why);
      queries.add(
          new Checked(
              reader.name(),
              reader.promise(),
              error <= AnsweredSteps.ROUNDING ? 0 : error,
              refusal.isEmpty() && error <= Math.max(reader.allowedError(), AnsweredSteps.ROUNDING),
              refusal.orElse(finding.note()),
              original.time(),
              rewritten.time()));
    }
    return new Findings(queries, histories);
  }

  private Request request(RuleManifest.Reader reader, String query) {
    return server.request(query, now, reader.stepMillis(), reader.historyMillis());
  }

  /** Compares the two at the rule's own last ticks, which shows a rule that was changed. */
  private double deployedError(RuleManifest.Reader reader) {
    // A shared rule is right only at the ticks of its group.
    RuleManifest.Recorded rule =
        Collections.max(
            manifest.rulesOf(reader), Comparator.comparing(RuleManifest.Recorded::isInGroup));
    long step = rule.intervalMillis();
    Collection<Double> ticks =
        server
            .steps("max(timestamp(" + rule.name() + "))", settled(rule), step, 1)
            .values()
            .values();
    if (ticks.isEmpty()) {
      return 0;
    }
    long end = Math.round(Collections.max(ticks) * 1000);
    Function<String, AnsweredSteps> ask =
        query -> server.steps(query, end, step, TICKS_COMPARED + 1);
    Range<Long> judged = Range.greaterThan(end - TICKS_COMPARED * step);
    // An alert that does not fire shows no error, even if its parts are recorded twice.
    Stream<RuleManifest.Texts> parts =
        reader.trials().stream().filter(any -> reader.isRule()).flatMap(it -> it.parts().stream());
    return Stream.concat(Stream.of(reader.texts()), parts)
        .distinct()
        .mapToDouble(
            texts ->
                Rankings.error(
                    ask.apply(texts.original()),
                    ask.apply(texts.rewritten()),
                    (original, rewritten) -> original.errorOfRecorded(rewritten, step, judged),
                    ask))
        .max()
        .orElseThrow();
  }

  /** Returns the latest time whose tick is surely over. */
  private long settled(RuleManifest.Recorded rule) {
    return now - rule.offsetMillis() - rule.intervalMillis();
  }

  /**
   * Looks for a sample in every stretch of an interval and a half, newest first. Where there is
   * none, the rule may have had no result, which its expression tells.
   */
  private Held history(RuleManifest.Recorded rule) {
    long step = rule.intervalMillis() / 2;
    long left = Math.max(rule.historyMillis(), TICKS_COMPARED * rule.intervalMillis()) / step;
    String sampled =
        "count(count_over_time(%s[%s]))".formatted(rule.name(), Durations.format(3 * step));
    boolean hasSamples = false;
    for (long end = settled(rule);
        left > 0;
        end -= STEPS_PER_REQUEST * step, left -= STEPS_PER_REQUEST) {
      Set<Long> present = times(sampled, end, step, Math.min(left, STEPS_PER_REQUEST));
      hasSamples |= !present.isEmpty();
      long newest = end;
      List<Long> missing =
          LongStream.range(0, Math.min(left, STEPS_PER_REQUEST))
              .mapToObj(i -> newest - i * step)
              .filter(time -> !present.contains(time))
              .toList();
      // The first stretch is short, since it mostly settles the matter and the expression is
      // costly.
      int few = Math.min(missing.size(), TICKS_COMPARED);
      OptionalLong hole = firstDue(rule, missing.subList(0, few), step);
      hole = hole.isPresent() ? hole : firstDue(rule, missing.subList(few, missing.size()), step);
      if (hole.isPresent()) {
        return new Held(rule.name(), hasSamples, hole);
      }
    }
    return new Held(rule.name(), hasSamples, OptionalLong.empty());
  }

  /**
   * Returns the first of some times, newest first, before which the rule had a result throughout.
   */
  private OptionalLong firstDue(RuleManifest.Recorded rule, List<Long> times, long step) {
    if (times.isEmpty()) {
      return OptionalLong.empty();
    }
    Set<Long> due =
        times(
            "count(" + rule.expression() + ")",
            times.get(0),
            step,
            (times.get(0) - Util.last(times)) / step + 4);
    return times.stream()
        .mapToLong(Long::longValue)
        .filter(
            time -> LongStream.rangeClosed(0, 3).allMatch(back -> due.contains(time - back * step)))
        .findFirst();
  }

  private Set<Long> times(String query, long end, long step, long count) {
    AnsweredSteps answer = server.steps(query, end, step, count);
    if (answer.refusal().isPresent()) {
      throw new InputException(
          "the history cannot be checked, as the server refuses "
              + query
              + ": "
              + answer.refusal().get());
    }
    return Set.copyOf(answer.values().columnKeySet());
  }
}
