package io.asap.milp;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Term;
import io.asap.selection.Problem;
import io.asap.selection.Problem.Feed;
import io.asap.selection.Problem.Goal;
import io.asap.selection.Problem.Option;
import io.asap.selection.Problem.Price;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Writes a problem by hand. Every option's column 0 is the sum of its inputs' column 0. */
final class Draw {
  private final List<Option> options = new ArrayList<>();
  private final List<Goal> goals = new ArrayList<>();

  static Feed feed(int producer) {
    return new Feed(producer, 0, null, Map.of());
  }

  static Feed feed(int producer, double error, double failureProbability) {
    Guarantee guarantee = new Guarantee(ErrorMetric.RELATIVE, error, failureProbability);
    return new Feed(producer, 0, null, Map.of(0, guarantee));
  }

  int leaf(String label, double cost, double bytes) {
    return add(new Option(label, new Price(cost, bytes), Price.FREE, false, List.of(), Map.of()));
  }

  int unary(double cost, Feed... feeds) {
    return operator(cost, List.of(List.of(feeds)));
  }

  int operator(double cost, List<List<Feed>> inputs) {
    List<Term> terms = IntStream.range(0, inputs.size()).mapToObj(i -> Term.copy(i, 0)).toList();
    String label = "operator " + options.size();
    return add(new Option(label, new Price(cost, 0), Price.FREE, false, inputs, Map.of(0, terms)));
  }

  int add(Option option) {
    options.add(option);
    return options.size() - 1;
  }

  void query(String name, double error, Integer... answers) {
    goals.add(new Goal(name, List.of(answers), error, 0.01));
  }

  Problem problem() {
    return problem(Double.POSITIVE_INFINITY);
  }

  Problem problem(double memoryBytes) {
    return new Problem(options, goals, memoryBytes);
  }
}
