package io.asap.contract;

import io.asap.accuracy.Basis;
import io.asap.accuracy.Claim;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Term;

/**
 * A term of a contract, and the evidence that it stands on.
 *
 * @param basis that of the term's factor, and of the contract's holding at all
 * @param countBasis that of its number of values, which matters only if the input can fail
 */
public record ProvenTerm(Term term, Basis basis, Basis countBasis) {
  static ProvenTerm copy(int input, int column) {
    return new ProvenTerm(Term.copy(input, column), Basis.NONE, Basis.NONE);
  }

  ProvenTerm times(Claim<Double> scale) {
    return new ProvenTerm(term.times(scale.value()), basis.and(scale.basis()), countBasis);
  }

  ProvenTerm cappedAt(double limit) {
    return new ProvenTerm(term.cappedAt(limit), basis, countBasis);
  }

  ProvenTerm over(Claim<Double> count) {
    return new ProvenTerm(term.over(count.value()), basis, countBasis.and(count.basis()));
  }

  /** Returns what this stands on if its input has a certain error. */
  public Basis basisFor(Guarantee input) {
    return input.failureProbability() > 0 ? basis.and(countBasis) : basis;
  }
}
