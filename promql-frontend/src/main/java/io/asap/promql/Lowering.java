package io.asap.promql;

import io.asap.function.Statistic;
import io.asap.rel.Subquery;
import io.asap.series.FloatComparisons;
import io.asap.time.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/** Lowers one query. It walks the expression, and leaves each kind of node to its own class. */
final class Lowering {
  private final PromqlOptions options;
  private final Algebra algebra;

  /** How often the expressions here are evaluated, or 0 outside any subquery. */
  private final double subquerySteps;

  Lowering(PromqlOptions options) {
    this(options, new Algebra(), 0);
  }

  private Lowering(PromqlOptions options, Algebra algebra, double subquerySteps) {
    this.options = options;
    this.algebra = algebra;
    this.subquerySteps = subquerySteps;
  }

  RelNode query(Expr expr) {
    return switch (expr.type()) {
      case VECTOR -> vector(expr).rel();
      case SCALAR -> algebra.vector(scalar(expr)).rel();
      case STRING -> algebra.vector(new Scalar(null, algebra.text(TypeChecks.text(expr)))).rel();
      case MATRIX -> {
        RangeVector range = range(expr);
        RelNode rows = algebra.filterNotNull(range.rel(), range.valueColumn());
        yield algebra.project(
            rows,
            IntStream.of(InstantVector.LABELS, range.valueColumn(), range.timeColumn())
                .mapToObj(index -> Algebra.column(rows, index))
                .toList(),
            List.of("labels", "val", "ts"));
      }
    };
  }

  InstantVector vector(Expr expr) {
    if (expr instanceof Expr.Selector selector) {
      return newest(selector, Statistic.Sequential.CURRENT);
    }
    if (expr instanceof Expr.Call call) {
      return call.arguments().stream().anyMatch(Expr.Matrix.class::isInstance)
          ? new RangeFunctions(this, algebra).lower(call)
          : new InstantFunctions(this, algebra).lower(call);
    }
    if (expr instanceof Expr.Aggregation aggregation) {
      return new Aggregations(this, algebra).lower(aggregation);
    }
    if (expr instanceof Expr.Binary binary) {
      return binary.operator().kind() == Operator.Kind.SET
          ? new SetOperators(this, algebra).lower(binary)
          : new ValueOperators(this, algebra).lower(binary);
    }
    Expr.Unary unary = (Expr.Unary) expr;
    InstantVector operand = vector(unary.operand());
    return unary.negated()
        ? algebra.withoutName(operand.rel(), operand.facts(), negate(operand.value()))
        : operand;
  }

  Scalar scalar(Expr expr) {
    if (expr instanceof Expr.NumberLiteral number) {
      return constant(number.value());
    }
    if (expr instanceof Expr.Binary binary) {
      return combine(binary.operator(), scalar(binary.left()), scalar(binary.right()));
    }
    if (expr instanceof Expr.Unary unary) {
      Scalar operand = scalar(unary.operand());
      if (!unary.negated()) {
        return operand;
      }
      Double known = operand.constant();
      return known != null
          ? constant(-known)
          : new Scalar(operand.source(), negate(operand.value()));
    }
    Expr.Call call = (Expr.Call) expr;
    return switch (call.function()) {
      case "pi" -> constant(Math.PI);
      case "time" -> new Scalar(null, algebra.time());
      default -> onlyValue(vector(call.arguments().get(0)));
    };
  }

  /** Lowers those of a call's arguments that are scalars. */
  List<Scalar> scalars(List<Expr> arguments) {
    List<Scalar> scalars = new ArrayList<>();
    for (Expr argument : arguments) {
      if (argument.type() == ResultType.SCALAR) {
        scalars.add(scalar(argument));
      }
    }
    return scalars;
  }

  RangeVector range(Expr expr) {
    if (expr instanceof Expr.RangeSelector selector) {
      return Selectors.lower(
          algebra, selector.matchers(), span(selector.rangeMillis(), selector.shift()));
    }
    Expr.Subquery subquery = (Expr.Subquery) expr;
    double steps =
        Math.max(1, subquerySteps)
            * Math.max(1, (double) subquery.rangeMillis() / subquery.stepMillis());
    Limits.checkSubquerySteps(steps, subquery.position());
    InstantVector input = new Lowering(options, algebra, steps).vector(subquery.input());
    Span span = span(subquery.rangeMillis(), subquery.shift());
    RelNode rel = Subquery.create(input.rel(), span, subquery.stepMillis());
    int timeColumn = rel.getRowType().getFieldCount() - 1;
    return new RangeVector(rel, InstantVector.VALUE, timeColumn, span, input.facts());
  }

  /** Returns the value or the time of each series' newest sample within the lookback. */
  InstantVector newest(Expr.Selector selector, Statistic.Sequential statistic) {
    Span lookback = span(options.lookbackMillis(), selector.shift());
    return new RangeFunctions(this, algebra)
        .perSeries(Selectors.lower(algebra, selector.matchers(), lookback), statistic);
  }

  /** Returns a rate, an increase or a delta, which extrapolates to the ends of its range. */
  Statistic.Change change(Statistic.Change.Kind kind, Span read) {
    if (options.release() == PromqlOptions.Release.V3) {
      return new Statistic.Change(kind, read);
    }
    return new Statistic.Change(
        options.release() == PromqlOptions.Release.V2_0 ? kind.zeroFirst() : kind,
        new Span(read.startMillis() + 1, read.endMillis(), read.at()));
  }

  private Span span(long rangeMillis, Expr.Shift shift) {
    long startInstant = options.release() == PromqlOptions.Release.V3 ? 0 : 1;
    Span span =
        Span.of(rangeMillis + startInstant, Objects.requireNonNullElse(shift.offsetMillis(), 0L));
    Expr.Anchor anchor = shift.anchor();
    if (anchor == null) {
      return span;
    }
    if (anchor.millis() != null) {
      return span.anchoredAt(anchor.millis());
    }
    if (subquerySteps > 0) {
      throw anchor
          .position()
          .error(
              "@ start() and @ end() are not supported inside a subquery unless the query has a"
                  + " fixed time range; write the time as a number");
    }
    return span;
  }

  private Scalar constant(double value) {
    return new Scalar(null, algebra.number(value));
  }

  private RexNode negate(RexNode value) {
    return algebra.call(SqlStdOperatorTable.UNARY_MINUS, value);
  }

  private Scalar combine(Operator operator, Scalar left, Scalar right) {
    Double a = left.constant();
    Double b = right.constant();
    if (a != null && b != null) {
      return constant(operator.apply(a, b));
    }
    if (left.source() == null) {
      return new Scalar(right.source(), algebra.apply(operator, left.value(), right.value()));
    }
    Algebra.Scope scope = algebra.scope(left.source(), List.of(right));
    return new Scalar(scope.rel(), algebra.apply(operator, left.value(), scope.scalars().get(0)));
  }

  /** Lowers {@code scalar()}: the value of the only series, or NaN. */
  private Scalar onlyValue(InstantVector vector) {
    RelNode row =
        algebra.aggregate(
            vector.rel(),
            ImmutableBitSet.of(),
            Algebra.Measure.of(SqlStdOperatorTable.MAX, InstantVector.VALUE),
            Algebra.Measure.of(SqlStdOperatorTable.COUNT, InstantVector.VALUE));
    RexNode single =
        algebra.call(FloatComparisons.EQUAL, Algebra.column(row, 1), algebra.number(1));
    return new Scalar(
        row,
        algebra.call(
            SqlStdOperatorTable.CASE, single, Algebra.column(row, 0), algebra.number(Double.NaN)));
  }
}
