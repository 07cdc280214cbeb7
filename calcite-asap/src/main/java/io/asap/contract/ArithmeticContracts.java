package io.asap.contract;

import io.asap.accuracy.Claim;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.UpperBounds;
import io.asap.accuracy.ValueRange;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;

/** The error contracts of scalar expressions, in one metric. */
final class ArithmeticContracts {
  /** The largest relative error of a divisor, or of the second factor of a product. */
  static final double CAP = 0.1;

  private final ErrorPropagation propagation;
  private final ErrorMetric metric;

  ArithmeticContracts(ErrorPropagation propagation, ErrorMetric metric) {
    this.propagation = propagation;
    this.metric = metric;
  }

  /** Returns the terms that bound an expression's error; none if it is exact. */
  List<ProvenTerm> terms(RexNode node) {
    if (node instanceof RexInputRef column) {
      return propagation.copy(column.getIndex(), metric);
    }
    // Rounding can move an estimate by a whole unit, which no bound here allows for.
    if (node instanceof RexCall call && !ScalarFacts.rounds(call)) {
      ScalarFacts.Operation operation = ScalarFacts.Operation.of(call);
      if (operation == ScalarFacts.Operation.CAST || metric.boundsValue()) {
        return terms(call, operation);
      }
    }
    return pin(node);
  }

  private List<ProvenTerm> terms(RexCall call, ScalarFacts.Operation operation) {
    boolean relative = metric == ErrorMetric.RELATIVE;
    return switch (operation) {
      case CAST, NEGATE, ABS, LEAST, GREATEST -> operandTerms(call);
      case CASE -> {
        IntStream.range(0, call.getOperands().size())
            .filter(i -> RexUtil.isCasePredicate(call, i))
            .forEach(i -> propagation.pin(call.getOperands().get(i)));
        yield operandTerms(call);
      }
      case PLUS, MINUS -> relative ? oneSignedSum(call) : operandTerms(call);
      case TIMES -> relative ? product(operand(call, 0), operand(call, 1)) : scaledProduct(call);
      case DIVIDE ->
          relative
              ? quotient(operand(call, 0), operand(call, 1))
              : scaledBy(call, 0, range(call, 1).reciprocal());
      case OTHER -> pin(call);
    };
  }

  private List<ProvenTerm> pin(RexNode node) {
    propagation.pin(node);
    return List.of();
  }

  private List<ProvenTerm> operand(RexCall call, int index) {
    return terms(call.getOperands().get(index));
  }

  private List<ProvenTerm> operandTerms(RexCall call) {
    return ScalarFacts.arguments(call).stream().flatMap(value -> terms(value).stream()).toList();
  }

  private ValueRange range(RexCall call, int operand) {
    return ScalarFacts.of(call.getOperands().get(operand), propagation.inputFacts()).range();
  }

  /** Terms that may cancel leave a small sum with the error of large ones. */
  private List<ProvenTerm> oneSignedSum(RexCall call) {
    List<ProvenTerm> terms = operandTerms(call);
    if (terms.isEmpty()) {
      return terms;
    }
    ValueRange added = call.isA(SqlKind.MINUS) ? range(call, 1).negate() : range(call, 1);
    return propagation.scale(terms, new Claim<>(1.0, range(call, 0).or(added).oneSigned()));
  }

  private List<ProvenTerm> scaledProduct(RexCall call) {
    int estimated = operand(call, 0).isEmpty() ? 1 : 0;
    return scaledBy(call, estimated, range(call, 1 - estimated));
  }

  /** An absolute error grows with the other operand, which must be exact and bounded. */
  private List<ProvenTerm> scaledBy(RexCall call, int estimated, ValueRange factor) {
    propagation.pin(call.getOperands().get(1 - estimated));
    return propagation.scale(
        operand(call, estimated), UpperBounds.finite(factor.magnitude(), "the factor"));
  }

  /** (1 + a)(1 + b) - 1 = a(1 + b) + b. */
  private static List<ProvenTerm> product(List<ProvenTerm> a, List<ProvenTerm> b) {
    return a.isEmpty() || b.isEmpty() ? sum(a, b) : sum(scale(a, 1 + CAP), capped(b));
  }

  /** (1 + a) / (1 - b) - 1 = (a + b) / (1 - b). */
  private static List<ProvenTerm> quotient(List<ProvenTerm> a, List<ProvenTerm> b) {
    return b.isEmpty() ? a : scale(sum(a, capped(b)), 1 / (1 - CAP));
  }

  /** Keeps a sum under the cap by giving each of its terms an equal part. */
  private static List<ProvenTerm> capped(List<ProvenTerm> links) {
    return links.stream()
        .map(link -> link.cappedAt(CAP / links.size() / link.term().factor()))
        .toList();
  }

  private static List<ProvenTerm> scale(List<ProvenTerm> links, double factor) {
    return links.stream().map(link -> link.times(Claim.of(factor))).toList();
  }

  private static List<ProvenTerm> sum(List<ProvenTerm> a, List<ProvenTerm> b) {
    return Stream.concat(a.stream(), b.stream()).toList();
  }
}
