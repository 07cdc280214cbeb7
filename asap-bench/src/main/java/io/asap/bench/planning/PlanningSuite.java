package io.asap.bench.planning;

import static com.google.common.base.Preconditions.checkArgument;
import static io.asap.bench.Table.figure;

import io.asap.bench.Suite;
import io.asap.bench.Table;
import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Plans workloads of two sizes, one ten times the other, in a warm JVM. Reading and parsing the
 * queries is not timed.
 *
 * <p>The case {@code corpus} takes random samples of public rules and dashboards, and {@code
 * coupled} takes {@link Coupled} queries.
 */
public final class PlanningSuite implements Suite {
  private static final int GROWTH = 10;
  private static final int SMALL_SEEDS = 3;
  private static final int LARGE_SEEDS = 1;

  /** Plans the workload of a size and a seed. */
  @FunctionalInterface
  private interface Source {
    TimedPlanning plan(int queries, int seed) throws IOException;
  }

  @Override
  public void run(Options options) throws IOException {
    int divisor = options.quick() ? 10 : 1;
    if (options.includes("corpus")) {
      if (options.corpus().isPresent()) {
        measure("corpus", 300 / divisor, corpus(options.corpus().get()));
      } else {
        System.err.println("planning: the case corpus is skipped, as it needs --corpus");
      }
    }
    if (options.includes("coupled")) {
      measure(
          "coupled",
          100 / divisor,
          (queries, seed) -> {
            Engine engine = Coupled.load(queries, seed, options.scratch());
            return TimedPlanning.of(engine.planner(), engine.workload());
          });
    }
  }

  private static Source corpus(Path folder) {
    Engine engine =
        Engine.load(List.of(folder.resolve("rules"), folder.resolve("dashboards")), Defaults.NONE);
    Workload all = engine.workload();
    System.err.printf("planning: the corpus has %d queries%n", all.queries().size());
    return (size, seed) -> {
      List<Query> queries = new ArrayList<>(all.queries());
      checkArgument(size <= queries.size(), "the corpus has fewer than %s queries", size);
      Collections.shuffle(queries, new Random(seed));
      return TimedPlanning.of(
          engine.planner(),
          new Workload(queries.subList(0, size), all.deployment(), all.evidence()));
    };
  }

  private static void measure(String name, int small, Source source) throws IOException {
    // The warm-up has seeds of its own.
    for (int seed = 1; seed <= SMALL_SEEDS; seed++) {
      source.plan(small, -seed);
    }
    Table table =
        new Table(
            "Planning, " + name + " (warm JVM; times in seconds)",
            "Queries",
            "Seed",
            "Candidates",
            "Memo",
            "Pricing",
            "Selection",
            "Total",
            "CPU",
            "Peak heap",
            "Gap");
    // The small ones go last, so that code which is still being compiled cannot flatter the ratio.
    List<TimedPlanning> many = runs(source, GROWTH * small, LARGE_SEEDS, table);
    List<TimedPlanning> few = runs(source, small, SMALL_SEEDS, table);
    Table summary =
        new Table(
            "Planning, " + name + ", over all seeds",
            "Queries",
            "Mean time",
            "Per query",
            "Per query, to the smaller",
            "Largest gap");
    for (List<TimedPlanning> runs : List.of(few, many)) {
      summary.row(
          String.valueOf(runs.get(0).queries()),
          figure(perQuery(runs) * runs.get(0).queries()) + " s",
          figure(1000 * perQuery(runs)) + " ms",
          Table.times(perQuery(runs) / perQuery(few)),
          gap(runs.stream().mapToDouble(TimedPlanning::gap).max().orElseThrow()));
    }
  }

  private static List<TimedPlanning> runs(Source source, int queries, int seeds, Table table)
      throws IOException {
    List<TimedPlanning> runs = new ArrayList<>();
    for (int seed = 1; seed <= seeds; seed++) {
      TimedPlanning run = source.plan(queries, seed);
      runs.add(run);
      table.row(
          String.valueOf(run.queries()),
          String.valueOf(seed),
          String.valueOf(run.candidates()),
          figure(run.memo()),
          figure(run.pricing()),
          figure(run.selection()),
          figure(run.seconds()),
          figure(run.cpu()),
          Table.mebibytes(run.heapBytes()),
          gap(run.gap()));
    }
    return runs;
  }

  private static double perQuery(List<TimedPlanning> runs) {
    return runs.stream().mapToDouble(run -> run.seconds() / run.queries()).average().orElseThrow();
  }

  private static String gap(double gap) {
    return gap == 0 ? "optimal" : figure(100 * gap) + "%";
  }
}
