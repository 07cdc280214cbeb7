package io.asap.bench.kernels;

import static java.util.Objects.requireNonNull;

import io.asap.bench.Table;
import io.asap.family.Parameters;
import io.asap.family.ReadContext;
import io.asap.family.States;
import io.asap.family.catalog.Families;
import io.asap.family.topk.TopItems;
import io.asap.function.Statistic;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.datasketches.frequencies.ErrorType;
import org.apache.datasketches.frequencies.ItemsSketch;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.hll.Union;

/**
 * Times ASAP's HLL and frequent items against those of DataSketches, at the same size and on the
 * same values. A refresh merges the windows of one key and reads the result.
 */
final class LibraryKernels {
  private static final int WINDOWS = 12;
  private static final int LG_K = 15;
  private static final int MAP_SIZE = 4096;
  private static final int TOP = 10;

  private static final ReadContext CONTEXT =
      new ReadContext() {
        @Override
        public long evaluationTime() {
          return 0;
        }

        @Override
        public void warn(String message) {}
      };

  private final int repeats;
  private final Table table =
      new Table(
          "Kernels: against DataSketches, in microseconds of CPU",
          "Family",
          "Rows a window",
          "Build 12 windows",
          "DataSketches",
          "Refresh",
          "DataSketches");

  LibraryKernels(int repeats) {
    this.repeats = repeats;
  }

  void run() {
    for (int rows : new int[] {500, 20_000}) {
      SplittableRandom random = new SplittableRandom(1);
      List<List<Long>> users = windows(rows, () -> random.nextLong(1_000_000));
      Function<List<Long>, States> hll = ours("hll", Parameters.of("lg_k", LG_K), user -> user);
      compare(
          "hll",
          users,
          hll,
          windows -> read(hll.apply(List.of()), windows, new Statistic.DistinctEstimate(0.01)),
          LibraryKernels::hll,
          LibraryKernels::distinct);

      // Log-uniform ranks follow Zipf's law.
      List<List<String>> paths =
          windows(rows, () -> "/" + (int) Math.pow(1e5, random.nextDouble()));
      Function<List<String>, States> items =
          ours("frequent-items", Parameters.of("size", MAP_SIZE), path -> List.of(path, 1L));
      compare(
          "frequent-items",
          paths,
          items,
          windows -> read(items.apply(List.of()), windows, new Statistic.TopK(TOP, true, false)),
          LibraryKernels::items,
          LibraryKernels::top);
    }
  }

  private static <T> List<List<T>> windows(int rows, Supplier<T> values) {
    return Stream.generate(() -> Stream.generate(values).limit(rows).toList())
        .limit(WINDOWS)
        .toList();
  }

  private <T, S> void compare(
      String family,
      List<List<T>> windows,
      Function<List<T>, States> build,
      Function<List<States>, Double> refresh,
      Function<List<T>, S> libraryBuild,
      Function<List<S>, Double> libraryRefresh) {
    List<States> own = windows.stream().map(build).toList();
    List<S> theirs = windows.stream().map(libraryBuild).toList();
    if (Math.abs(refresh.apply(own) / libraryRefresh.apply(theirs) - 1) > 0.05) {
      throw new IllegalStateException("the two answers of " + family + " differ");
    }
    table.row(
        family,
        String.valueOf(windows.get(0).size()),
        micros(() -> windows.stream().map(build).toList(), repeats / 20),
        micros(() -> windows.stream().map(libraryBuild).toList(), repeats / 20),
        micros(() -> refresh.apply(own), repeats),
        micros(() -> libraryRefresh.apply(theirs), repeats));
  }

  /** Returns the least time of several runs, since warming up and load only add to it. */
  private static String micros(Supplier<Object> work, int runs) {
    long least = Long.MAX_VALUE;
    for (int run = 0; run <= runs; run++) {
      long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      requireNonNull(work.get());
      least =
          Math.min(least, ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start);
    }
    return Table.figure(least / 1e3);
  }

  private static <T> Function<List<T>, States> ours(
      String family, Parameters size, Function<T, Object> argument) {
    return values -> {
      States states = Families.stored(family).create(size);
      states.ensureCapacity(1);
      values.forEach(value -> states.addObject(0, 0, argument.apply(value)));
      return states;
    };
  }

  /** Returns the count, or the highest score. */
  private static double read(States merged, List<States> windows, Statistic statistic) {
    windows.forEach(window -> merged.merge(0, window, 0));
    Object value = requireNonNull(merged.read(0, statistic, CONTEXT));
    return value instanceof TopItems top
        ? requireNonNull(top.items().get(0).score())
        : ((Number) value).doubleValue();
  }

  private static HllSketch hll(List<Long> values) {
    HllSketch sketch = new HllSketch(LG_K, TgtHllType.HLL_8);
    values.forEach(value -> sketch.update(value.longValue()));
    return sketch;
  }

  private static double distinct(List<HllSketch> windows) {
    Union union = new Union(LG_K);
    windows.forEach(union::update);
    return union.getEstimate();
  }

  private static ItemsSketch<String> items(List<String> values) {
    ItemsSketch<String> sketch = new ItemsSketch<>(MAP_SIZE);
    values.forEach(sketch::update);
    return sketch;
  }

  private static double top(List<ItemsSketch<String>> windows) {
    ItemsSketch<String> merged = new ItemsSketch<>(MAP_SIZE);
    windows.forEach(merged::merge);
    return (double) merged.getFrequentItems(ErrorType.NO_FALSE_NEGATIVES)[0].getUpperBound();
  }
}
