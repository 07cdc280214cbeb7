package io.asap.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Ordering;
import com.google.common.collect.Range;
import com.google.common.collect.Streams;
import io.asap.data.SeriesSamples;
import io.asap.engine.Engine;
import io.asap.engine.Evaluation;
import io.asap.format.PlanFormat;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.runtime.Answer;
import io.asap.runtime.Event;
import io.asap.runtime.Outcome;
import io.asap.runtime.shard.Cluster;
import io.asap.runtime.shard.DistributedPlan;
import io.asap.time.Schedule;
import io.asap.workload.InputException;
import io.asap.workload.Platform;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Replays the data on Flink, whose jars the launcher adds to the class path only for this. */
record ClusterReplay(Engine engine, Plan plan, int parallelism) {
  /** Evaluates within a period, and hands on the answers in the local engine's order. */
  void run(Range<Long> period, Consumer<String> warnings, Consumer<Evaluation> answers) {
    if (!engine.data().databases().streams().isEmpty()) {
      throw new InputException(
          "--engine flink replays files, not a database; use the local engine");
    }
    String file = PlanFormat.write(plan, engine.recordedMetrics()).toString();
    new DistributedPlan(PlanFormat.read(file), parallelism, Map.of()).warnings().forEach(warnings);
    Range<Long> times = withoutStrays(period);
    List<Outcome> outcomes =
        new ArrayList<>(cluster().replay(file, events(times), times, parallelism));
    if (outcomes.isEmpty()) {
      throw new InputException(
          "no query is due at the times of the data; give --from and --to, or change 'every', 'phase' or 'at'");
    }
    Map<String, Query> queries =
        Maps.uniqueIndex(Lists.transform(plan.queries(), PlannedQuery::query), Query::name);
    outcomes.sort(
        Comparator.comparingLong(Outcome::time)
            .thenComparing(Outcome::query, Ordering.explicit(List.copyOf(queries.keySet()))));
    for (Outcome outcome : outcomes) {
      Answer answer = outcome.answer();
      answers.accept(
          new Evaluation(
              requireNonNull(queries.get(outcome.query())),
              outcome.time(),
              answer.rows(),
              answer.warnings(),
              answer.membership(),
              answer.scoreErrors(),
              outcome.error()));
    }
  }

  /** Flink would run an open end out to a stray row, so it is closed at the other rows. */
  private Range<Long> withoutStrays(Range<Long> period) {
    if (!engine.data().hasStrays()) {
      return period;
    }
    Range<Long> usual =
        plan.queries().stream()
            .map(planned -> planned.query().schedule())
            .filter(Schedule::isOnce)
            .map(schedule -> Range.singleton(schedule.phaseMillis()))
            .reduce(engine.data().times().orElseThrow(), Range::span);
    long from = (period.hasLowerBound() ? period : usual).lowerEndpoint();
    long to = (period.hasUpperBound() ? period : usual).upperEndpoint();
    return from <= to ? Range.closed(from, to) : period;
  }

  private static Cluster cluster() {
    return ServiceLoader.load(Cluster.class)
        .findFirst()
        .orElseThrow(
            () ->
                new InputException(
                    "Flink is an add-on, which is missing; unpack %s where you unpacked ASAP. Without bin/asap, also put flink/* on the class path."
                        .formatted(Platform.archive("flink"))));
  }

  private Iterator<Event> events(Range<Long> period) {
    Stream<Stream<Event>> tables =
        engine.data().eventTables().stream()
            .map(
                table ->
                    Streams.stream(table.inTimeOrder())
                        .map(
                            row ->
                                new Event.Row(
                                    table.name(), table.timeOf(row), Arrays.asList(row))));
    Stream<Event> samples =
        Streams.stream(engine.data().samples().slices(metric -> true))
            .flatMap(
                slice ->
                    slice.stream()
                        .flatMap(ClusterReplay::samples)
                        .sorted(Comparator.comparingLong(Event::time)));
    Iterator<Event> all =
        Iterators.mergeSorted(
            Stream.concat(tables, Stream.of(samples)).map(Stream::iterator).toList(),
            Comparator.comparingLong(Event::time));
    return Streams.stream(all)
        .takeWhile(event -> !period.hasUpperBound() || event.time() <= period.upperEndpoint())
        .iterator();
  }

  private static Stream<Event> samples(SeriesSamples series) {
    return IntStream.range(0, series.times().length)
        .mapToObj(i -> new Event.Sample(series.labels(), series.times()[i], series.values()[i]));
  }
}
