package io.asap.promql;

import io.asap.series.Labels;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apiguardian.api.API;

/**
 * Replaces parts of a printed query by the series in which they are recorded. It works on syntax,
 * since the canonical algebra merges a part's last projection into the operator that reads it.
 *
 * <p>A join that only filters may be recorded before an aggregation that the query has below it:
 *
 * <pre>
 *   R = abs(a) and on (pod) b
 *   max by (job, pod) (abs(a)) and on (pod) b   =&gt;   max by (job, pod) (R)
 *   max by (job) (abs(a)) and on (pod) b             stays, as the aggregation drops the join's key
 * </pre>
 */
@API(status = API.Status.INTERNAL)
public final class PromqlSubstitution {
  private static final Set<String> AGGREGATES =
      Set.of("sum", "count", "min", "max", "avg", "group", "stddev", "stdvar");

  private final PromqlOptions options;
  private final ExprWriter writer;
  private final Function<String, Optional<String>> recorded;

  /**
   * Prepares a substitution.
   *
   * @param recorded takes a printed instant vector whose series have no metric name. It returns a
   *     query that reads those series under some name, and that query is then used.
   */
  public PromqlSubstitution(PromqlOptions options, Function<String, Optional<String>> recorded) {
    this.options = options;
    this.writer = new ExprWriter(options);
    this.recorded = recorded;
  }

  /** Returns a query with its largest recorded parts replaced, but for those in subqueries. */
  public String apply(String printed) {
    return writer.write(replace(Syntax.parse(printed, options), false));
  }

  private Expr replace(Expr expr, boolean isNameIgnored) {
    return read(expr)
        .map(series -> isNameIgnored ? series : Raising.nameless(series))
        .or(() -> readBelowAggregation(expr))
        .orElseGet(() -> replaceOperands(expr));
  }

  private Optional<Expr> read(Expr expr) {
    return expr.type() == ResultType.VECTOR
        ? recorded.apply(writer.write(expr)).map(text -> Syntax.parse(text, options))
        : Optional.empty();
  }

  private Optional<Expr> readBelowAggregation(Expr expr) {
    if (expr instanceof Expr.Binary join
        && onlyFilters(join)
        && join.left() instanceof Expr.Aggregation below
        && ignoresName(below)
        && !below.grouping().excludes()
        && !join.matching().grouping().excludes()
        && below.grouping().names().containsAll(join.matching().grouping().names())) {
      return read(join.with(below.arguments().get(0), join.right()))
          .map(series -> below.with(List.of(series)));
    }
    return Optional.empty();
  }

  private Expr replaceOperands(Expr expr) {
    if (expr instanceof Expr.Binary binary) {
      boolean isNameIgnored =
          binary.operator().kind() == Operator.Kind.ARITHMETIC
              && !binary.operator().mayKeepName()
              && !binary.matching().grouping().names().contains(Labels.NAME)
              && !binary.matching().copied().contains(Labels.NAME);
      return binary.with(
          replace(binary.left(), isNameIgnored), replace(binary.right(), isNameIgnored));
    } else if (expr instanceof Expr.Aggregation aggregation) {
      return aggregation.with(replaceAll(aggregation.arguments(), ignoresName(aggregation)));
    } else if (expr instanceof Expr.Call call) {
      return new Expr.Call(
          call.position(), call.type(), call.function(), replaceAll(call.arguments(), false));
    } else if (expr instanceof Expr.Unary unary) {
      return new Expr.Unary(
          unary.position(), unary.type(), unary.negated(), replace(unary.operand(), false));
    }
    return expr;
  }

  private List<Expr> replaceAll(List<Expr> operands, boolean isNameIgnored) {
    return operands.stream().map(operand -> replace(operand, isNameIgnored)).toList();
  }

  private static boolean ignoresName(Expr.Aggregation aggregation) {
    return AGGREGATES.contains(aggregation.operator())
        && !aggregation.grouping().names().contains(Labels.NAME);
  }

  /** Returns whether a join keeps or drops each series on its left, and changes no value. */
  private static boolean onlyFilters(Expr.Binary join) {
    return switch (join.operator()) {
      case AND, UNLESS -> true;
      case MULTIPLY ->
          join.matching().cardinality() == Expr.Cardinality.MANY_TO_ONE
              && join.matching().copied().isEmpty()
              && isAllOnes(join.right());
      default -> false;
    };
  }

  private static boolean isAllOnes(Expr vector) {
    if (vector instanceof Expr.Aggregation aggregation) {
      return switch (aggregation.operator()) {
        case "group" -> true;
        case "min", "max" -> isAllOnes(aggregation.arguments().get(0));
        default -> false;
      };
    }
    return vector instanceof Expr.Binary test
        && test.operator() == Operator.EQUAL
        && !test.returnsBool()
        && test.right() instanceof Expr.NumberLiteral number
        && number.value() == 1;
  }
}
