package io.asap.promql;

import static io.asap.promql.Position.START;
import static io.asap.promql.Shapes.as;
import static io.asap.promql.Shapes.calls;
import static io.asap.promql.Shapes.expect;
import static io.asap.promql.Shapes.index;
import static io.asap.promql.Shapes.operand;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Lists;
import io.asap.coverage.Expressions;
import io.asap.rel.Members;
import io.asap.rel.PartitionedSort;
import io.asap.rel.UniqueCheck;
import io.asap.series.CalendarFunctions;
import io.asap.series.FloatFunctions;
import io.asap.series.RankFunctions;
import io.asap.series.RelabelFunctions;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.util.Util;

/**
 * The inverse of {@link Lowering}. Canonical form merges projections, so a vector is asked for as a
 * relation and two expressions over it. Functions are taken off those from the outside, until plain
 * columns are left and the relation itself says what the vector is.
 */
final class Raising {
  private static final Map<SqlOperator, String> FUNCTIONS = functions();

  private final PromqlOptions options;
  private final RaisedAggregates aggregates;
  private final RaisedJoins joins = new RaisedJoins(this);
  private final IdentityHashMap<RelNode, Expr> done = new IdentityHashMap<>();

  /** Queries on recorded series, by the expressions that take their names off. */
  private final IdentityHashMap<Expr, Expr> named = new IdentityHashMap<>();

  Raising(PromqlOptions options) {
    this.options = options;
    this.aggregates = new RaisedAggregates(this, options);
  }

  private static Map<SqlOperator, String> functions() {
    Map<SqlOperator, String> names = new HashMap<>();
    FloatFunctions.UNARY.forEach((name, function) -> names.put(function, name));
    CalendarFunctions.FIELDS.forEach((name, function) -> names.put(function, name));
    names.put(FloatFunctions.GREATEST, "clamp_min");
    names.put(FloatFunctions.LEAST, "clamp_max");
    names.put(FloatFunctions.ROUND, "round");
    return Map.copyOf(names);
  }

  static Expr call(String function, List<Expr> arguments) {
    return new Expr.Call(START, ResultType.VECTOR, function, arguments);
  }

  static Expr number(double value) {
    return new Expr.NumberLiteral(START, value);
  }

  /** Returns an expression that may have its metric's name, for a reader that ignores names. */
  Expr anyName(Expr vector) {
    return aggregated(vector) instanceof Expr.Selector selector ? selector : vector;
  }

  /**
   * Returns one whose series may have the name at only some steps. An aggregation takes that, but
   * Prometheus's unary minus, for one, would find two series with the same labels.
   */
  Expr aggregated(Expr vector) {
    return named.getOrDefault(vector, vector);
  }

  Expr vector(RelNode rel) {
    Expr result = done.get(rel);
    if (result == null) {
      expect(rel.getRowType().getFieldCount() > InstantVector.VALUE);
      result =
          vector(
              rel,
              Algebra.column(rel, InstantVector.LABELS),
              Algebra.column(rel, InstantVector.VALUE));
      done.put(rel, result);
    }
    return result;
  }

  Expr vector(RelNode input, RexNode labels, RexNode value) {
    RelNode rel = Members.definition(input);
    if (value.isA(SqlKind.CAST)) {
      return vector(rel, labels, operand(value, 0));
    } else if (rel instanceof Project project) {
      List<RexNode> columns = project.getProjects();
      return vector(
          project.getInput(),
          Expressions.inline(labels, columns),
          Expressions.inline(value, columns));
    } else if (calls(labels, RelabelFunctions.REPLACE) || calls(labels, RelabelFunctions.JOIN)) {
      List<Expr> arguments = Lists.newArrayList(vector(rel, operand(labels, 0), value));
      Shapes.texts(labels, 1).forEach(text -> arguments.add(new Expr.StringLiteral(START, text)));
      return call(calls(labels, RelabelFunctions.JOIN) ? "label_join" : "label_replace", arguments);
    } else if (calls(labels, RelabelFunctions.CONSTANT) && !RaisedJoins.isAbsence(rel)) {
      Optional<Expr> scalar = attempt(() -> scalar(rel, value));
      if (scalar.isPresent()) {
        return call("vector", List.of(scalar.get()));
      }
    }
    if (value instanceof RexInputRef) {
      return rows(rel, labels, value);
    } else if (value instanceof RexLiteral) {
      expect(Shapes.isNumber(value, 1));
      return RaisedJoins.isAbsence(rel) ? joins.absence(rel, labels) : presence(rel, labels);
    }
    return joins
        .arithmetic(rel, labels, value)
        .or(() -> aggregates.readout(rel, labels, value))
        .orElseGet(() -> function(rel, labels, as(RexCall.class, value)));
  }

  RaisedAggregates aggregates() {
    return aggregates;
  }

  private Expr presence(RelNode rel, RexNode labels) {
    if (rel instanceof PromqlPrinter.Verbatim) {
      Expr.Grouping each = new Expr.Grouping(true, ImmutableSortedSet.of());
      return new Expr.Aggregation(
          START,
          "group",
          each,
          List.of(anyName(rows(rel, labels, Algebra.column(rel, InstantVector.VALUE)))));
    }
    return aggregates.presence(as(Aggregate.class, Shapes.stated(rel)), labels);
  }

  private Expr function(RelNode rel, RexNode labels, RexCall value) {
    if (calls(value, CalendarFunctions.EPOCH_SECONDS)) {
      expect(rel.getRowType().getFieldCount() > InstantVector.VALUE);
      Expr input = vector(rel, Shapes.withName(labels), Algebra.column(rel, InstantVector.VALUE));
      // The timestamp of a bare selector is that of its sample.
      return call("timestamp", List.of(input instanceof Expr.Selector ? nameless(input) : input));
    } else if (value.isA(SqlKind.MINUS_PREFIX)) {
      return new Expr.Unary(
          START, ResultType.VECTOR, true, argument(rel, labels, operand(value, 0)));
    }
    Shapes.Operation it = Shapes.operation(value).orElse(null);
    if (it != null) {
      Function<RexNode, Expr> side =
          operand ->
              it.operator().mayKeepName()
                  ? exactArgument(rel, labels, operand)
                  : argument(rel, labels, operand);
      return attempt(() -> withScalar(it, true, scalar(rel, it.right()), side.apply(it.left())))
          .orElseGet(() -> withScalar(it, false, scalar(rel, it.left()), side.apply(it.right())));
    }
    RexNode first = operand(value, 0);
    if (calls(value, FloatFunctions.GREATEST)
        && calls(first, FloatFunctions.LEAST)
        && rel instanceof Filter filter) {
      List<RexNode> tests = Shapes.comparisons(filter);
      List<RexNode> bounds = List.of(operand(first, 1), operand(value, 1));
      if (!tests.isEmpty()
          && Util.last(tests).isA(SqlKind.NOT)
          && as(RexCall.class, operand(Util.last(tests), 0)).getOperands().equals(bounds)) {
        Expr input = argument(withoutLast(filter), labels, operand(first, 0));
        return call(
            "clamp", List.of(input, scalar(rel, bounds.get(1)), scalar(rel, bounds.get(0))));
      }
    }
    List<Expr> arguments = Lists.newArrayList(argument(rel, labels, first));
    if (!(calls(value, FloatFunctions.ROUND) && Shapes.isNumber(operand(value, 1), 1))) {
      Util.skip(value.getOperands()).forEach(scalar -> arguments.add(scalar(rel, scalar)));
    }
    return call(as(String.class, FUNCTIONS.get(value.getOperator())), arguments);
  }

  private Expr argument(RelNode rel, RexNode labels, RexNode value) {
    return anyName(exactArgument(rel, labels, value));
  }

  /** Of several functions in a row, the innermost is the one that took the name off. */
  private Expr exactArgument(RelNode rel, RexNode labels, RexNode value) {
    RexNode inner = Shapes.withName(labels);
    boolean dropsAgain = false;
    for (RexNode step = inner;
        step instanceof RexCall call && !call.getOperands().isEmpty();
        step = operand(call, 0)) {
      dropsAgain |= Shapes.dropsName(call);
    }
    return vector(
        rel,
        value instanceof RexCall && !value.isA(SqlKind.CAST) && !dropsAgain ? labels : inner,
        value);
  }

  private Expr rows(RelNode rel, RexNode labels, RexNode value) {
    if (rel instanceof UniqueCheck check) {
      return vector(check.getInput(), labels, value);
    } else if (rel instanceof Filter filter) {
      return filter(filter, labels, value);
    } else if (rel instanceof Aggregate aggregate) {
      return aggregates.measure(aggregate, labels, index(value));
    } else if (Shapes.joinsScalar(rel)) {
      int width = rel.getInput(0).getRowType().getFieldCount();
      int shift = index(value) < width ? 0 : width;
      expect(index(labels) >= shift && index(labels) < index(value));
      return vector(
          rel.getInput(shift == 0 ? 0 : 1),
          RexUtil.shift(labels, -shift),
          RexUtil.shift(value, -shift));
    }
    expect(index(labels) == InstantVector.LABELS && index(value) == InstantVector.VALUE);
    if (rel instanceof PromqlPrinter.Verbatim verbatim) {
      return recorded(Syntax.parse(verbatim.promql(), options));
    } else if (rel instanceof PartitionedSort sort) {
      return aggregates.ranking(sort);
    }
    return rel instanceof Union union ? joins.or(union) : joins.filtering(as(Join.class, rel));
  }

  /**
   * A product with 1 takes a metric's name off, which a reader that ignores names can do without.
   */
  private Expr recorded(Expr parsed) {
    Expr vector = parsed instanceof Expr.Selector ? nameless(parsed) : parsed;
    if (vector instanceof Expr.Binary product
        && product.operator() == Operator.MULTIPLY
        && product.right() instanceof Expr.NumberLiteral factor
        && factor.value() == 1) {
      named.put(vector, product.left());
    }
    return vector;
  }

  private Expr filter(Filter filter, RexNode labels, RexNode value) {
    List<RexNode> tests = Shapes.comparisons(filter);
    if (tests.isEmpty()) {
      return vector(filter.getInput(), labels, value);
    }
    expect(labels instanceof RexInputRef);
    Shapes.Operation test = Shapes.operation(Util.last(tests)).orElseThrow(Shapes.Mismatch::new);
    RelNode input = withoutLast(filter);
    boolean isFirst = test.left().equals(value);
    expect(isFirst || test.right().equals(value));
    return joins
        .comparison(input, test)
        .orElseGet(
            () ->
                withScalar(
                    test,
                    isFirst,
                    scalar(input, isFirst ? test.right() : test.left()),
                    vector(input, labels, value)));
  }

  private static RelNode withoutLast(Filter filter) {
    return Expressions.filter(filter.getInput(), Util.skipLast(Shapes.comparisons(filter)));
  }

  Expr scalar(RelNode rel, RexNode value) {
    if (value instanceof RexLiteral literal) {
      return number(as(Double.class, literal.getValueAs(Double.class)));
    } else if (value instanceof RexInputRef ref) {
      Shapes.Column column = Shapes.origin(rel, ref.getIndex());
      Project project = as(Project.class, column.rel());
      return scalar(project.getInput(), project.getProjects().get(column.index()));
    } else if (calls(value, CalendarFunctions.EPOCH_SECONDS)) {
      return new Expr.Call(START, ResultType.SCALAR, "time", List.of());
    } else if (calls(value, RankFunctions.CHECKED_LIMIT)) {
      return scalar(rel, operand(value, 0));
    } else if (value.isA(SqlKind.MINUS_PREFIX)) {
      expect(!(operand(value, 0) instanceof RexLiteral));
      return new Expr.Unary(START, ResultType.SCALAR, true, scalar(rel, operand(value, 0)));
    } else if (value.isA(SqlKind.CASE) && Shapes.isNumber(operand(value, 2), Double.NaN)) {
      return aggregates.onlyValue(Shapes.origin(rel, index(operand(value, 1))));
    }
    Shapes.Operation it = Shapes.operation(value).orElseThrow(Shapes.Mismatch::new);
    // Lowering folds two constants, so one of these is the value of a vector.
    expect(!(it.left() instanceof RexLiteral && it.right() instanceof RexLiteral));
    return new Expr.Binary(
        START,
        ResultType.SCALAR,
        it.operator(),
        it.returnsBool(),
        RaisedJoins.BY_ALL_LABELS,
        scalar(rel, it.left()),
        scalar(rel, it.right()));
  }

  private static Expr withScalar(
      Shapes.Operation it, boolean vectorFirst, Expr scalar, Expr vector) {
    return new Expr.Binary(
        START,
        ResultType.VECTOR,
        it.operator(),
        it.returnsBool(),
        RaisedJoins.BY_ALL_LABELS,
        vectorFirst ? vector : scalar,
        vectorFirst ? scalar : vector);
  }

  /** PromQL has no function that only takes the name off, but any arithmetic does. */
  static Expr nameless(Expr vector) {
    return new Expr.Binary(
        START,
        ResultType.VECTOR,
        Operator.MULTIPLY,
        false,
        RaisedJoins.BY_ALL_LABELS,
        vector,
        number(1));
  }

  private static Optional<Expr> attempt(Supplier<Expr> reading) {
    try {
      return Optional.of(reading.get());
    } catch (Shapes.Mismatch e) {
      return Optional.empty();
    }
  }
}
