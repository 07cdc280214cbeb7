package io.asap.rules.sharing;

import com.google.common.collect.Maps;
import io.asap.coverage.Expressions;
import io.asap.series.LabelFunctions;
import io.asap.series.LabelMatcher;
import io.asap.series.RelabelFunctions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * A result as the rows of every binding, and the parameters that choose among them.
 *
 * @param rel the rows, which depend on no parameter
 * @param parameters per parameter, the columns of labels that all have the value that it tests
 */
record ParameterizedRows(RelNode rel, Map<LabelMatcher, ImmutableBitSet> parameters) {
  /** Returns the rows of the binding in hand. */
  RelNode filtered() {
    RexBuilder rex = rel.getCluster().getRexBuilder();
    return Expressions.filter(
        rel,
        parameters.entrySet().stream()
            .map(entry -> entry.getKey().over(rex, rex.makeInputRef(rel, entry.getValue().nth(0))))
            .toList());
  }

  /** Returns an operator over these rows, unless a parameter's label is in none of its columns. */
  Optional<ParameterizedRows> under(
      RelNode operator, BiFunction<LabelMatcher, ImmutableBitSet, ImmutableBitSet> moved) {
    Map<LabelMatcher, ImmutableBitSet> columns =
        Map.copyOf(Maps.transformEntries(parameters, moved::apply));
    return columns.containsValue(ImmutableBitSet.of())
        ? Optional.empty()
        : Optional.of(new ParameterizedRows(operator, columns));
  }

  /** Returns which of some expressions over these rows have the value that a parameter tests. */
  ImmutableBitSet columnsWithLabel(LabelMatcher parameter, List<RexNode> expressions) {
    return ImmutableBitSet.of(
        IntStream.range(0, expressions.size())
            .filter(i -> carries(expressions.get(i), parameter))
            .toArray());
  }

  boolean carries(RexNode labels, LabelMatcher parameter) {
    if (labels instanceof RexInputRef column) {
      return parameters.getOrDefault(parameter, ImmutableBitSet.of()).get(column.getIndex());
    }
    return labels instanceof RexCall call
        && source(call, parameter.name()).filter(from -> carries(from, parameter)).isPresent();
  }

  /** Returns the operand from which a function takes a label as it is. */
  private static Optional<RexNode> source(RexCall call, String label) {
    SqlOperator function = call.getOperator();
    List<RexNode> operands = call.getOperands();
    if (function.equals(RelabelFunctions.COPY)) {
      return Optional.of(operands.get(names(Util.skip(operands, 2), label) ? 1 : 0));
    }
    boolean isKept;
    if (function.equals(LabelFunctions.KEEP) || function.equals(LabelFunctions.DROP)) {
      isKept = names(Util.skip(operands), label) == function.equals(LabelFunctions.KEEP);
    } else if (function.equals(RelabelFunctions.REPLACE)
        || function.equals(RelabelFunctions.JOIN)) {
      isKept = !names(operands.subList(1, 2), label);
    } else {
      isKept =
          function.equals(RelabelFunctions.FROM_VALUE) && !names(Util.skip(operands, 2), label);
    }
    return isKept ? Optional.of(operands.get(0)) : Optional.empty();
  }

  private static boolean names(List<RexNode> literals, String label) {
    return literals.stream().map(RexLiteral::stringValue).anyMatch(label::equals);
  }
}
