package io.asap.promql;

import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;

/**
 * One side of a vector matching: {@code (labels, val)}, and the signature that pairs its series.
 *
 * @param signature the signature's column, which is that of the labels if it is all of them
 */
record JoinSide(RelNode rel, int signature) {
  static JoinSide of(Algebra algebra, InstantVector vector, LabelNames key) {
    if (vector.facts().present().isWithin(key)) {
      return new JoinSide(vector.rel(), InstantVector.LABELS);
    }
    List<RexNode> columns =
        List.of(vector.labels(), vector.value(), algebra.retain(vector.labels(), key));
    return new JoinSide(
        algebra.project(vector.rel(), columns, List.of("labels", "val", "signature")), 2);
  }

  RelNode join(Algebra algebra, JoinRelType type, JoinSide right) {
    return algebra.join(type, rel, signature, right.rel, right.signature);
  }
}
