package io.asap.milp;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Term;
import io.asap.selection.Problem;
import io.asap.selection.Problem.Feed;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Problem.Hold;
import io.asap.selection.Problem.Option;
import io.asap.selection.Problem.Price;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Seeded problems, small enough to enumerate, that use every feature of the model. */
final class RandomProblems {
  private static final double INFINITY = Double.POSITIVE_INFINITY;

  private final Random random;
  private final List<Option> options = new ArrayList<>();
  private final double decades;
  private final double errorScale;

  private RandomProblems(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    decades = oneOf(0, 1, 3, 10);
    errorScale = oneOf(1, 1, 1e-7);
  }

  /** Any option may feed any other, so there are cycles, dead ends and much sharing. */
  static Problem tangled(long seed) {
    return new RandomProblems(seed).tangled();
  }

  private Problem tangled() {
    int size = 5 + random.nextInt(6);
    List<Integer> all = IntStream.range(0, size).boxed().toList();
    for (int id = 0; id < size; id++) {
      List<List<Integer>> inputs = new ArrayList<>();
      for (int input = id < 2 ? 0 : (int) oneOf(0, 1, 1, 1, 1, 2); input > 0; input--) {
        inputs.add(some(chance(0.3) ? all : all.subList(0, id), chance(0.08) ? 0 : 3));
      }
      add(inputs, chance(0.5) ? Map.of() : contracts(inputs.size()));
    }
    return problem(() -> some(all.subList(2, size), 2), 1 + random.nextInt(3));
  }

  /** Each query is a tree of groups of private alternatives, above a few shared options. */
  static Problem layered(long seed) {
    return new RandomProblems(seed).layered();
  }

  private Problem layered() {
    List<Integer> shared = new ArrayList<>(List.of(add(List.of(), Map.of())));
    for (int more = 1 + random.nextInt(3); more > 0; more--) {
      shared.add(add(List.of(some(shared, 2)), contracts(1)));
    }
    int goals = 1 + random.nextInt(2);
    return problem(() -> group(shared, 4 - goals), goals);
  }

  private List<Integer> group(List<Integer> shared, int depth) {
    if (depth == 0) {
      return some(shared, 2);
    }
    List<List<Integer>> below = new ArrayList<>(List.of(group(shared, depth - 1)));
    if (chance(0.25)) {
      below.add(chance(0.3) ? below.get(0) : group(shared, Math.min(1, depth - 1)));
    }
    Map<Integer, List<Term>> contracts = contracts(below.size());
    List<Integer> members = new ArrayList<>();
    for (int more = 2 + random.nextInt(2); more > 0; more--) {
      members.add(
          add(
              below.stream().map(group -> some(chance(0.15) ? shared : group, 2)).toList(),
              chance(0.8) ? contracts : contracts(below.size())));
    }
    return members;
  }

  private Problem problem(Supplier<List<Integer>> answers, int count) {
    List<Goal> goals = new ArrayList<>();
    for (int goal = 0; goal < count; goal++) {
      double error = errorScale * oneOf(0, 0.02, 0.03, 0.05, 0.1, 1);
      goals.add(new Goal("q" + goal, answers.get(), error, oneOf(0, 0.01, 0.02, 0.5, 0.5)));
    }
    return new Problem(options, goals, chance(0.4) ? 10 * random.nextInt(30) : INFINITY);
  }

  private int add(List<List<Integer>> inputs, Map<Integer, List<Term>> contracts) {
    options.add(
        new Option(
            "option " + options.size(),
            new Price(cost(), chance(0.5) ? 0 : random.nextInt(100)),
            chance(0.5) ? Price.FREE : new Price(cost() / 4, random.nextInt(10)),
            chance(0.2),
            inputs.stream().map(input -> input.stream().map(this::feed).toList()).toList(),
            contracts));
    return options.size() - 1;
  }

  private Feed feed(int producer) {
    Map<Integer, Guarantee> errors = new TreeMap<>();
    while (chance(0.25)) {
      double error = errorScale * oneOf(0, 0.001, 0.01, 0.02, 0.04);
      errors.put(column(), new Guarantee(ErrorMetric.RELATIVE, error, oneOf(0, 0, 0.001, 0.01)));
    }
    Hold hold = chance(0.4) ? new Hold(holder(producer), random.nextInt(5)) : null;
    return new Feed(producer, chance(0.5) ? 0 : cost(), hold, errors);
  }

  /** Returns the producer, or the only possible producer of its first input. */
  private int holder(int producer) {
    List<List<Feed>> inputs =
        producer < options.size() ? options.get(producer).inputs() : List.of();
    return !inputs.isEmpty() && inputs.get(0).size() == 1 && chance(0.6)
        ? inputs.get(0).get(0).producer()
        : producer;
  }

  private Map<Integer, List<Term>> contracts(int inputs) {
    Map<Integer, List<Term>> contracts = new TreeMap<>();
    for (int input = 0; input < inputs; input++) {
      for (int terms = (int) oneOf(0, 1, 1, 1, 2); terms > 0; terms--) {
        double factor = chance(0.05) ? oneOf(0, INFINITY) : oneOf(0.5, 1, 1, 2);
        double cap = chance(0.2) ? errorScale * oneOf(0, 0.01, 0.03) : INFINITY;
        contracts
            .computeIfAbsent(column(), column -> new ArrayList<>())
            .add(new Term(input, column(), factor, cap, oneOf(1, 1, 1, 2, 10, INFINITY)));
      }
    }
    return contracts;
  }

  private int column() {
    return chance(0.8) ? 0 : 1;
  }

  private double cost() {
    return decades == 0 ? random.nextInt(4) : Math.pow(10, -decades * random.nextDouble());
  }

  private List<Integer> some(List<Integer> ids, int most) {
    List<Integer> shuffled = new ArrayList<>(ids);
    Collections.shuffle(shuffled, random);
    return shuffled.subList(0, Math.min(ids.size(), most > 0 && chance(0.25) ? 1 : most));
  }

  private boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  private double oneOf(double... values) {
    return values[random.nextInt(values.length)];
  }
}
