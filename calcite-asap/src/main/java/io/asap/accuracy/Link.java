package io.asap.accuracy;

/**
 * A term of a contract, and the evidence that it stands on.
 *
 * @param basis that of the term's factor, and of the contract's holding at all
 * @param countBasis that of its number of values, which matters only if the input can fail
 */
public record Link(Term term, Basis basis, Basis countBasis) {
  static Link copy(int input, int column) {
    return new Link(Term.copy(input, column), Basis.NONE, Basis.NONE);
  }

  Link times(Claim<Double> scale) {
    return new Link(term.times(scale.value()), basis.and(scale.basis()), countBasis);
  }

  Link cappedAt(double limit) {
    return new Link(term.cappedAt(limit), basis, countBasis);
  }

  Link over(Claim<Double> count) {
    return new Link(term.over(count.value()), basis, countBasis.and(count.basis()));
  }

  /** Returns what this stands on if its input has a certain error. */
  public Basis basisFor(Guarantee input) {
    return input.failureProbability() > 0 ? basis.and(countBasis) : basis;
  }
}
