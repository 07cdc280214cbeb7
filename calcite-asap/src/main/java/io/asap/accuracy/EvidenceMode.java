package io.asap.accuracy;

/** What is made of a fact that is missing. */
public enum EvidenceMode {
  /** Nothing may stand on it. Plans are selected this way. */
  PROVEN,
  /** It is taken to be as favourable as it could be, to learn what declaring it would allow. */
  OPTIMISTIC;

  public boolean accepts(Basis basis) {
    return this == PROVEN ? basis.isKnown() : !basis.isRejected();
  }
}
