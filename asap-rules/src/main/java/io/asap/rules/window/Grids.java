package io.asap.rules.window;

import io.asap.coverage.BucketedState;
import io.asap.coverage.Coverage;
import io.asap.memo.MemoCall;
import io.asap.time.Grid;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.time.Span;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the grids on which readers of one stream may share windows. */
final class Grids {
  private static final Grid FIVE_MINUTES = new Grid(300_000, 0);
  private static final Grid HOUR = new Grid(3_600_000, 0);
  private static final Grid DAY = new Grid(86_400_000, 0);

  /** A narrower window comes only of grids that do not line up. */
  static final long LEAST_MILLIS = 1000;

  /** Raw edges free a reader from its schedule's grid, and wider windows take less memory. */
  private static final List<Grid> ROUND = List.of(FIVE_MINUTES, HOUR);

  /** With fewer windows than this in a span, its raw edges are much of the work. */
  private static final int MIN_ROUND_WINDOWS = 6;

  private Grids() {}

  /**
   * Returns the grids to offer a state for its readings of one shape: those of all states that
   * differ from it in time alone, closed under the greatest common divisor, that fit. A state with
   * a varying condition gets none: its windows would serve one choice only. Nor does one with
   * buckets, which has a rule of its own.
   */
  static List<Grid> forState(WindowRead.Shape shape, MemoCall call) {
    return takesPlainWindows(call)
        ? offer(WindowRead.of(call.group(), call.memo()), shape, WindowRead.overTime(call), call)
        : List.of();
  }

  private static boolean takesPlainWindows(MemoCall call) {
    Coverage state = call.coverage();
    return call.varying(state.conditions()).isEmpty() && BucketedState.of(state).isEmpty();
  }

  /** Returns a grid of hours for each reading of a state that takes many narrow windows. */
  static List<Grid> hours(MemoCall call) {
    if (!takesPlainWindows(call) || call.deployment().layouts().isEmpty()) {
      return List.of();
    }
    return WindowRead.of(call.group(), call.memo())
        .filter(reading -> reading.shape() == WindowRead.Shape.WINDOWS)
        .filter(reading -> reading.grid().widthMillis() < FIVE_MINUTES.widthMillis())
        .filter(reading -> isWorthWidening(reading, HOUR))
        .map(reading -> new Grid(HOUR.widthMillis(), reading.grid().phaseMillis()))
        .toList();
  }

  static List<Grid> offer(
      Stream<WindowRead> own, WindowRead.Shape shape, Stream<WindowRead> all, MemoCall call) {
    List<WindowRead> readings = own.filter(reading -> reading.shape() == shape).toList();
    if (readings.isEmpty()) {
      return List.of();
    } else if (call.deployment().layouts().isEmpty()) {
      call.prune("windows", "every layout is switched off in this deployment");
      return List.of();
    }
    Set<Grid> closure = new LinkedHashSet<>();
    all.map(WindowRead::grid)
        .distinct()
        .forEach(
            grid -> {
              List.copyOf(closure).forEach(other -> closure.add(grid.common(other)));
              closure.add(grid);
            });
    if (shape == WindowRead.Shape.WINDOWS_AND_EDGES) {
      ROUND.stream()
          .filter(grid -> readings.stream().anyMatch(reading -> isWorthWidening(reading, grid)))
          .forEach(closure::add);
    }
    return closure.stream()
        .flatMap(grid -> call.deployment().allDivisors() ? divisors(grid) : Stream.of(grid))
        .distinct()
        .filter(grid -> readings.stream().anyMatch(reading -> reading.fits(grid)))
        .toList();
  }

  private static boolean isWorthWidening(WindowRead reading, Grid grid) {
    return grid.widthMillis() > reading.grid().widthMillis() && hasManyWindows(reading, grid);
  }

  static boolean hasManyWindows(WindowRead reading, Grid grid) {
    return MIN_ROUND_WINDOWS * grid.widthMillis() <= reading.span().rangeMillis();
  }

  /**
   * Returns the grids for a table's state that is read with edges. Their windows start on round
   * times, as SQL's buckets and truncated times do, so that all such readers can share them.
   *
   * @param buckets the grid of the state's buckets, if it has any
   */
  static List<Grid> onCalendar(@Nullable Grid buckets, MemoCall call) {
    Span span = call.coverage().boundedSpan().orElse(null);
    List<Schedule> schedules = recurring(call);
    if (span == null || schedules.isEmpty()) {
      return List.of();
    }
    Set<Grid> grids = new LinkedHashSet<>(buckets == null ? List.of() : List.of(buckets));
    for (Schedule schedule : schedules) {
      Stream.concat(
              Stream.of(schedule.intervalMillis()),
              Stream.of(FIVE_MINUTES, HOUR, DAY).map(Grid::widthMillis))
          .map(width -> new Grid(width, -1))
          .filter(grid -> grid.widthMillis() * 2 <= span.rangeMillis())
          .forEach(grids::add);
      if (span.slides() && !schedule.anyTime()) {
        // On this grid the head is empty, so no old row is read.
        grids.add(new Grid(schedule.intervalMillis(), schedule.phaseMillis() + span.startMillis()));
      }
    }
    List<Grid> fitting =
        grids.stream()
            .map(grid -> buckets == null ? grid : grid.common(buckets))
            .filter(
                grid ->
                    Slice.canCut(span, grid)
                        && (grid.equals(buckets) || grid.widthMillis() >= LEAST_MILLIS))
            .distinct()
            .toList();
    return fitting.isEmpty() && buckets == null
        ? Stream.of(new Grid(LEAST_MILLIS, -1)).filter(grid -> Slice.canCut(span, grid)).toList()
        : fitting;
  }

  /** Returns the schedules for which a state is worth keeping in windows. */
  static List<Schedule> recurring(MemoCall call) {
    return !call.varying(call.coverage().conditions()).isEmpty()
            || call.deployment().layouts().isEmpty()
        ? List.of()
        : call.schedules().stream().filter(schedule -> !schedule.isOnce()).toList();
  }

  private static Stream<Grid> divisors(Grid grid) {
    long width = grid.widthMillis();
    return LongStream.rangeClosed(1, (long) Math.sqrt((double) width))
        .filter(divisor -> width % divisor == 0)
        .flatMap(divisor -> LongStream.of(divisor, width / divisor))
        .mapToObj(divisor -> new Grid(divisor, grid.phaseMillis()));
  }
}
