package io.asap.promql;

import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;

/** A lowered instant vector: a relation {@code (labels, val)} with no NULL and no series twice. */
record InstantVector(RelNode rel, LabelFacts facts) {
  static final int LABELS = 0;
  static final int VALUE = 1;

  RexNode labels() {
    return Algebra.column(rel, LABELS);
  }

  RexNode value() {
    return Algebra.column(rel, VALUE);
  }
}
