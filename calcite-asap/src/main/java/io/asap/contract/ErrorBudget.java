package io.asap.contract;

import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Term;
import java.util.List;

/** The most error, and the highest chance of more, that some query could take from one column. */
public record ErrorBudget(double error, double failureProbability) {
  /** Returns what this leaves to an input column, if all of it went to that column. */
  public ErrorBudget through(List<Term> termsOfOneColumn) {
    double factor = termsOfOneColumn.stream().mapToDouble(Term::factor).sum();
    double cap = termsOfOneColumn.stream().mapToDouble(Term::cap).min().orElseThrow();
    double values = termsOfOneColumn.stream().mapToDouble(Term::values).sum();
    return new ErrorBudget(Math.min(cap, error / factor), failureProbability / values);
  }

  public ErrorBudget loosest(ErrorBudget other) {
    return new ErrorBudget(
        Math.max(error, other.error), Math.max(failureProbability, other.failureProbability));
  }

  public boolean admits(Guarantee bound) {
    return bound.error() <= error && bound.failureProbability() <= failureProbability;
  }
}
