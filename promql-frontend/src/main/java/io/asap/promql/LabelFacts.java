package io.asap.promql;

/**
 * What is known of the label sets of a vector, which are all different. It spares projections that
 * change nothing and checks that cannot fail.
 *
 * @param present the labels that a series may have
 * @param varying the labels in which two series may differ, even at different times
 */
record LabelFacts(LabelNames present, LabelNames varying) {
  static final LabelFacts NO_LABELS = new LabelFacts(LabelNames.NONE, LabelNames.NONE);

  /** Returns whether these labels alone tell all series apart. */
  boolean isKey(LabelNames names) {
    return varying.isWithin(names);
  }

  LabelFacts retain(LabelNames names) {
    return new LabelFacts(present.intersect(names), varying.intersect(names));
  }

  /** Returns the facts after some labels are given new values. */
  LabelFacts overwrite(LabelNames names) {
    return new LabelFacts(present.union(names), varying.union(names));
  }

  /** Returns the facts of two vectors' series taken together. */
  LabelFacts union(LabelFacts other) {
    LabelNames either = present.union(other.present);
    return new LabelFacts(either, either);
  }
}
