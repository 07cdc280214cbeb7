package io.asap.time;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A move of a time on the calendar, such as "to the start of the day in Oslo, and a month back". It
 * describes both a row's bucket and an end of a range that follows the clock.
 */
public record CalendarShift(List<Step> steps) {
  public static final CalendarShift NONE = new CalendarShift(List.of());

  private static final long DAY = 86_400_000;

  /** Months are counted from here, so that buckets of several months are TimescaleDB's. */
  private static final YearMonth FIRST_MONTH = YearMonth.of(2000, 1);

  /** Before this, some zones had offsets of odd minutes and seconds. */
  private static final Instant ROUND_ZONES_SINCE = Instant.parse("1980-01-01T00:00:00Z");

  private static final Instant ZONE_RULES_UNTIL = Instant.parse("2050-01-01T00:00:00Z");

  /** What a step does. */
  public enum Kind {
    PLUS_MILLIS,
    PLUS_MONTHS,
    /** Rounds down to the origin plus a multiple of the amount. */
    FLOOR_MILLIS,
    FLOOR_MONTHS,
    /**
     * Goes back to where the zone's clocks, at their present offset, show a multiple of the amount.
     */
    FLOOR_IN_ZONE,
    /** Gives what the zone's clocks show at a time in UTC. */
    TO_ZONE,
    /** Gives the time in UTC at which they show a time; of two, the later. */
    FROM_ZONE
  }

  /** One move. */
  public record Step(Kind kind, long amount, long origin, @Nullable String zone) {
    public long apply(long time) {
      return switch (kind) {
        case PLUS_MILLIS -> Math.addExact(time, amount);
        case PLUS_MONTHS -> millis(local(time).plusMonths(amount));
        case FLOOR_MILLIS -> time - Math.floorMod(time - origin, amount);
        case FLOOR_MONTHS -> {
          long month = FIRST_MONTH.until(YearMonth.from(local(time)), ChronoUnit.MONTHS);
          yield FIRST_MONTH.plusMonths(month - Math.floorMod(month, amount)).atDay(1).toEpochDay()
              * DAY;
        }
        case FLOOR_IN_ZONE -> time - Math.floorMod(shown(time), amount);
        case TO_ZONE -> shown(time);
        case FROM_ZONE ->
            local(time)
                .atZone(ZoneId.of(zone))
                .withLaterOffsetAtOverlap()
                .toInstant()
                .toEpochMilli();
      };
    }

    private long shown(long time) {
      return time + 1000L * rules().getOffset(Instant.ofEpochMilli(time)).getTotalSeconds();
    }

    /** Returns bounds on how far it moves a time. */
    private LongSummaryStatistics moves() {
      return (switch (kind) {
            case PLUS_MILLIS -> LongStream.of(amount);
            case PLUS_MONTHS -> LongStream.of(28 * DAY * amount, 31 * DAY * amount);
            case FLOOR_MILLIS, FLOOR_IN_ZONE -> LongStream.of(1 - amount, 0);
            case FLOOR_MONTHS -> LongStream.of(1 - 31 * DAY * amount, 0);
            case TO_ZONE -> offsets(Instant.MIN);
            case FROM_ZONE -> offsets(Instant.MIN).map(offset -> -offset);
          })
          .summaryStatistics();
    }

    /** Returns a width of windows that it moves whole, onto other such windows. */
    private long unitMillis() {
      return zone == null
          ? DAY
          : LongStream.concat(
                  offsets(ROUND_ZONES_SINCE),
                  changes(ROUND_ZONES_SINCE)
                      .mapToLong(change -> change.getInstant().toEpochMilli()))
              .reduce(DAY, (a, b) -> LongMath.gcd(a, Math.abs(b)));
    }

    private LongStream offsets(Instant since) {
      return Stream.concat(
              Stream.of(rules().getOffset(ZONE_RULES_UNTIL)),
              changes(since).map(ZoneOffsetTransition::getOffsetBefore))
          .mapToLong(offset -> 1000L * offset.getTotalSeconds());
    }

    private Stream<ZoneOffsetTransition> changes(Instant since) {
      return Stream.iterate(
          rules().nextTransition(since),
          change -> change != null && change.getInstant().isBefore(ZONE_RULES_UNTIL),
          change -> rules().nextTransition(change.getInstant()));
    }

    private ZoneRules rules() {
      return ZoneId.of(requireNonNull(zone)).getRules();
    }

    @Override
    public String toString() {
      return switch (kind) {
        case PLUS_MILLIS -> (amount > 0 ? "+" : "") + Durations.format(amount);
        case PLUS_MONTHS -> (amount > 0 ? "+" : "") + amount + "mo";
        case FLOOR_MILLIS -> "/" + new Grid(amount, origin).toString().replace('+', '@');
        case FLOOR_MONTHS -> "/" + amount + "mo";
        case FLOOR_IN_ZONE -> "/" + Durations.format(amount) + " in " + zone + " ";
        case TO_ZONE -> " to " + zone + " ";
        case FROM_ZONE -> " from " + zone + " ";
      };
    }
  }

  public CalendarShift {
    steps = ImmutableList.copyOf(steps);
  }

  /** Returns this followed by a step that has an amount. */
  public CalendarShift then(Kind kind, long amount) {
    return then(new Step(kind, amount, 0, null));
  }

  public CalendarShift then(Step step) {
    List<Step> all = new ArrayList<>(steps);
    if (step.kind == Kind.PLUS_MILLIS
        && last().filter(last -> last.kind == step.kind).isPresent()) {
      return withoutLast().then(step.kind, Math.addExact(last().orElseThrow().amount, step.amount));
    }
    Grid known =
        step.kind == Kind.FLOOR_MILLIS && steps.stream().allMatch(each -> each.zone == null)
            ? results().orElse(null)
            : null;
    if (known != null && known.widthMillis() % step.amount == 0) {
      // All the results so far lie equally far into their buckets.
      return plus(step.apply(known.phaseMillis()) - known.phaseMillis());
    } else if (step.amount != 0 || step.zone != null) {
      all.add(step);
    }
    return new CalendarShift(all);
  }

  public CalendarShift plus(long millis) {
    return then(Kind.PLUS_MILLIS, millis);
  }

  public Optional<Step> last() {
    return Optional.ofNullable(Iterables.getLast(steps, null));
  }

  public CalendarShift withoutLast() {
    return new CalendarShift(steps.subList(0, steps.size() - 1));
  }

  public long apply(long time) {
    long moved = time;
    // This runs for each row, and so makes no iterator.
    for (int i = 0; i < steps.size(); i++) {
      moved = steps.get(i).apply(moved);
    }
    return moved;
  }

  /** Returns a lower bound on the moved time less the time. */
  public long leastMillis() {
    return steps.stream().mapToLong(step -> step.moves().getMin()).sum();
  }

  /** Returns an upper bound on the same. */
  public long mostMillis() {
    return steps.stream().mapToLong(step -> step.moves().getMax()).sum();
  }

  /** Returns whether it moves every time equally far. */
  public boolean movesEvenly() {
    return steps.stream().allMatch(step -> step.kind == Kind.PLUS_MILLIS);
  }

  /**
   * Returns a grid in each of whose windows it has one result, or nothing if it does not round.
   * With a zone, that holds from 1980 on.
   */
  public Optional<Grid> buckets() {
    // The phase of this grid is where a bucket starts.
    Grid starts = null;
    for (Step step : Lists.reverse(steps)) {
      starts = through(starts, step, -1);
    }
    return Optional.ofNullable(starts)
        .map(grid -> new Grid(grid.widthMillis(), grid.phaseMillis() - 1));
  }

  /** Returns a grid on whose boundaries all its results lie, from 1980 on. */
  public Optional<Grid> results() {
    Grid results = null;
    for (Step step : steps) {
      results = through(results, step, 1);
    }
    return Optional.ofNullable(results);
  }

  /** Carries some times through a step, forwards or backwards. */
  private static @Nullable Grid through(@Nullable Grid times, Step step, int direction) {
    if (step.kind == Kind.FLOOR_MILLIS) {
      return new Grid(step.amount, step.origin);
    } else if (step.kind == Kind.FLOOR_MONTHS) {
      return new Grid(DAY, 0);
    } else if (step.kind == Kind.FLOOR_IN_ZONE) {
      return new Grid(LongMath.gcd(step.amount, step.unitMillis()), 0);
    } else if (times == null) {
      return null;
    }
    return step.kind == Kind.PLUS_MILLIS
        ? new Grid(times.widthMillis(), times.phaseMillis() + direction * step.amount)
        : direction > 0
            ? new Grid(LongMath.gcd(times.widthMillis(), step.unitMillis()), times.phaseMillis())
            : times.common(new Grid(step.unitMillis(), 0));
  }

  private static LocalDateTime local(long time) {
    return LocalDateTime.ofInstant(Instant.ofEpochMilli(time), ZoneOffset.UTC);
  }

  private static long millis(LocalDateTime time) {
    return time.toInstant(ZoneOffset.UTC).toEpochMilli();
  }

  /**
   * Writes the steps as Grafana does: {@code /1d-1mo} rounds down to a day and goes a month back.
   */
  @Override
  public String toString() {
    return steps.stream().map(Step::toString).collect(joining()).stripTrailing();
  }
}
