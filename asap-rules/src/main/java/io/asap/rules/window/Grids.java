package io.asap.rules.window;

import com.google.common.math.LongMath;
import io.asap.coverage.Coverage;
import io.asap.memo.MemoCall;
import io.asap.rules.sharing.SharingCandidates;
import io.asap.time.Grid;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Chooses the grids on which readers of one stream may share windows. */
final class Grids {
  private static final Grid FIVE_MINUTES = new Grid(300_000, 0);
  private static final Grid HOUR = new Grid(3_600_000, 0);

  /** Raw edges free a reader from its schedule's grid, and wider windows take less memory. */
  private static final List<Grid> ROUND = List.of(FIVE_MINUTES, HOUR);

  /** With fewer windows than this in a span, its raw edges are much of the work. */
  private static final int MIN_ROUND_WINDOWS = 6;

  private Grids() {}

  /**
   * Returns the grids to offer a state for its readings of one shape: those of all states that
   * differ from it in time alone, closed under the greatest common divisor, that fit. A state with
   * a varying condition gets none: its windows would serve one choice only.
   */
  static List<Grid> forState(Coverage state, WindowRead.Shape shape, MemoCall call) {
    if (!call.varying(state.conditions()).isEmpty()) {
      return List.of();
    }
    Stream<WindowRead> own =
        WindowRead.of(new SharingCandidates.Reader(state, call.memo().schedules(call.group())));
    return offer(own, shape, SharingCandidates.overTime(state, call).flatMap(WindowRead::of), call);
  }

  /** Returns a grid of hours for each reading of a state that takes many narrow windows. */
  static List<Grid> hours(Coverage state, MemoCall call) {
    if (!call.varying(state.conditions()).isEmpty() || call.deployment().layouts().isEmpty()) {
      return List.of();
    }
    return WindowRead.of(new SharingCandidates.Reader(state, call.memo().schedules(call.group())))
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
              List.copyOf(closure).forEach(other -> closure.add(common(grid, other)));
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
    return grid.widthMillis() > reading.grid().widthMillis()
        && MIN_ROUND_WINDOWS * grid.widthMillis() <= reading.span().rangeMillis();
  }

  /** Returns the widest grid that has every boundary of two others. */
  private static Grid common(Grid a, Grid b) {
    long width = LongMath.gcd(a.widthMillis(), b.widthMillis());
    return new Grid(
        LongMath.gcd(width, Math.abs(a.phaseMillis() - b.phaseMillis())), a.phaseMillis());
  }

  private static Stream<Grid> divisors(Grid grid) {
    long width = grid.widthMillis();
    return LongStream.rangeClosed(1, (long) Math.sqrt((double) width))
        .filter(divisor -> width % divisor == 0)
        .flatMap(divisor -> LongStream.of(divisor, width / divisor))
        .mapToObj(divisor -> new Grid(divisor, grid.phaseMillis()));
  }
}
