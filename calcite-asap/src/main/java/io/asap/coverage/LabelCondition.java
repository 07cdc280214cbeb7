package io.asap.coverage;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.asap.series.LabelFunctions;
import io.asap.workload.Query;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;

/**
 * A label matcher, apart from the labels that it tests. A template's parameter is known by this
 * alone, wherever a plan puts it.
 *
 * @param literals the label's name, the operator and the text
 */
public record LabelCondition(List<RexNode> literals) {
  public LabelCondition {
    literals = ImmutableList.copyOf(literals);
  }

  public static Optional<LabelCondition> of(RexNode condition) {
    return condition instanceof RexCall call && call.getOperator().equals(LabelFunctions.MATCHES)
        ? Optional.of(new LabelCondition(Util.skip(call.getOperands())))
        : Optional.empty();
  }

  /** Returns whether a request for a query may put another condition in the place of this one. */
  public static boolean isParameter(RexNode condition, Query query) {
    Optional<LabelCondition> matcher = of(condition);
    return matcher.isEmpty()
        ? query.varying().contains(condition)
        : query.varying().stream().map(LabelCondition::of).anyMatch(matcher::equals);
  }

  public String label() {
    return literal(0);
  }

  public String operator() {
    return literal(1);
  }

  public String text() {
    return literal(2);
  }

  /** Returns the test of some labels. */
  public RexNode over(RexBuilder rex, RexNode labels) {
    return rex.makeCall(
        LabelFunctions.MATCHES, Stream.concat(Stream.of(labels), literals.stream()).toList());
  }

  private String literal(int index) {
    return requireNonNull(RexLiteral.stringValue(literals.get(index)));
  }
}
