package io.asap.promql;

import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * A lowered scalar.
 *
 * @param source the one row that the value is computed from, or null if it reads no series
 */
record Scalar(@Nullable RelNode source, RexNode value) {
  /** Returns the value if it is known before evaluation, and otherwise null. */
  @Nullable Double constant() {
    return value instanceof RexLiteral literal ? literal.getValueAs(Double.class) : null;
  }
}
