package io.asap.calibration;

import static java.util.Objects.requireNonNull;

import io.asap.family.Family;
import io.asap.family.SketchFamily;
import io.asap.family.StateStep;
import io.asap.family.States;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Times the steps of one family: on states of one item, on long lists, and on full states. Load
 * only ever adds to a time, so of each the least is kept.
 */
final class FamilyTimer {
  /** How many columns are merged into one. */
  private static final int WINDOWS = 4;

  /** About how many rows go into a column. */
  private static final int ROWS = 4096;

  /** How many rows make a sketch full, and how many a state of a fixed size is given. */
  private static final int SKETCH_ROWS = Kernel.VALUES / 2;

  private static final int ACCUMULATOR_ROWS = 32;

  /** How many samples of a series an accumulator is given at once. */
  private static final int RUN_ROWS = 128;

  /** A few full sketches merge too soon to time, and too seldom to be compiled, unless repeated. */
  private static final int SKETCH_PASSES = 32;

  /** Nanoseconds for each state of some number of rows. */
  private record Times(double build, double merge, double read) {
    Times least(Times other) {
      return new Times(
          Math.min(build, other.build), Math.min(merge, other.merge), Math.min(read, other.read));
    }
  }

  private final Family family;
  private final Kernel distinct;
  private final Kernel skewed;

  /** The rows of a list that is still one when merged, or 0 if the family has no lists. */
  private final int listRows;

  /** The rows of a full state, or 0 if it is never full. */
  private final int fullRows;

  private final Map<Integer, Times> times = new HashMap<>();
  private final Map<StateStep, Double> direct = new EnumMap<>(StateStep.class);

  FamilyTimer(Family family) {
    this.family = family;
    distinct = new Kernel(family, false);
    skewed = family.itemOf(List.of(0, 1)).isPresent() ? new Kernel(family, true) : distinct;
    int rows = ROWS / WINDOWS;
    while (rows > 0 && !StateStep.isList(family, distinct.parameters, WINDOWS * rows)) {
      rows /= 2;
    }
    listRows = rows;
    fullRows = family instanceof SketchFamily ? SKETCH_ROWS : listRows == 0 ? ACCUMULATOR_ROWS : 0;
  }

  /** Takes every time once more. */
  void measure() {
    time(distinct, 1);
    if (listRows > 0) {
      time(distinct, listRows);
    }
    if (fullRows > 0) {
      time(skewed, fullRows);
    }
    if (listRows > 0 && fullRows == 0) {
      timeRepeats();
    } else if (listRows > 0 && merges()) {
      timeAbsorbing();
    } else if (fullRows == ACCUMULATOR_ROWS && distinct.takesRuns()) {
      timeRuns();
    }
  }

  private boolean merges() {
    return family.merging() != Family.Merging.NEVER;
  }

  private void time(Kernel kernel, int rows) {
    int slots = Math.max(1, ROWS / Math.max(rows, WINDOWS));
    List<States> windows = new ArrayList<>();
    long build =
        ProcessMeters.cpuNanosOf(
            () -> {
              for (int i = 0; i < WINDOWS; i++) {
                windows.add(kernel.build(slots, i * rows, rows));
              }
            });
    States merged = kernel.create(slots);
    int passes = rows == SKETCH_ROWS ? SKETCH_PASSES : 1;
    List<States> sources =
        Collections.nCopies(passes, windows).stream().flatMap(List::stream).toList();
    double merge =
        merges()
            ? (double)
                    ProcessMeters.cpuNanosOf(
                        () -> sources.forEach(window -> kernel.merge(merged, window, slots)))
                / passes
            : 0;
    @Nullable Object[] results = new Object[slots];
    long read =
        ProcessMeters.cpuNanosOf(
            () -> windows.forEach(window -> Arrays.setAll(results, i -> kernel.read(window, i))));
    double states = WINDOWS * slots;
    times.merge(rows, new Times(build / states, merge / states, read / states), Times::least);
  }

  private void timeAbsorbing() {
    States full = skewed.build(1, 0, fullRows);
    int slots = ROWS / listRows;
    States lists = skewed.create(slots);
    for (int slot = 0; slot < slots; slot++) {
      skewed.add(lists, slot, fullRows + slot * listRows, fullRows + (slot + 1) * listRows);
    }
    long nanos =
        ProcessMeters.cpuNanosOf(
            () -> {
              for (int slot = 0; slot < slots; slot++) {
                full.merge(0, lists, slot);
              }
            });
    direct.merge(StateStep.ABSORB_ITEM, (double) nanos / ROWS, Math::min);
  }

  private void timeRepeats() {
    States states = distinct.build(1, 0, ROWS);
    long nanos = ProcessMeters.cpuNanosOf(() -> distinct.add(states, 0, 0, ROWS));
    direct.merge(StateStep.ADD, (double) nanos / ROWS, Math::min);
  }

  private void timeRuns() {
    States states = distinct.create(1);
    long nanos = ProcessMeters.cpuNanosOf(() -> distinct.addRuns(states, Kernel.VALUES, RUN_ROWS));
    direct.merge(StateStep.ADD, (double) nanos / Kernel.VALUES, Math::min);
  }

  /** Returns the constants that explain the times so far, by name. */
  Map<String, Double> constants() {
    Map<StateStep, Double> steps = new EnumMap<>(direct);
    Times one = requireNonNull(times.get(1));
    steps.put(StateStep.OPEN, one.build);
    steps.put(StateStep.MERGE, one.merge);
    steps.put(StateStep.READ, one.read);
    if (listRows > 0) {
      Times list = requireNonNull(times.get(listRows));
      steps.put(StateStep.ADD_ITEM, (list.build - one.build) / listRows);
      steps.put(StateStep.MERGE_ITEM, (list.merge - one.merge) / listRows);
      steps.put(StateStep.READ_ITEM, (list.read - one.read) / listRows);
    }
    if (fullRows > 0) {
      Times full = requireNonNull(times.get(fullRows));
      steps.putIfAbsent(StateStep.ADD, (full.build - one.build) / fullRows);
      if (family instanceof SketchFamily) {
        double bytes = family.bytes(distinct.parameters, fullRows);
        steps.put(StateStep.MERGE_BYTE, (full.merge - one.merge) / bytes);
        steps.put(StateStep.READ_BYTE, (full.read - one.read) / bytes);
      } else {
        steps.put(StateStep.READ, full.read);
      }
    }
    if (!merges()) {
      steps.keySet().removeAll(Set.of(StateStep.MERGE, StateStep.MERGE_ITEM, StateStep.MERGE_BYTE));
    }
    Map<String, Double> constants = new HashMap<>();
    steps.forEach((step, nanos) -> constants.put(step.key(family), Math.max(0, nanos)));
    return constants;
  }
}
