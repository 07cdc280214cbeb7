package io.asap.contract;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.asap.accuracy.Basis;
import io.asap.accuracy.ColumnFacts;
import io.asap.accuracy.RowFacts;
import io.asap.accuracy.UpperBounds;
import io.asap.accuracy.ValueRange;
import io.asap.series.FloatComparisons;
import io.asap.series.FloatFunctions;
import io.asap.series.LabelFunctions;
import io.asap.series.Labels;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/** Derives the facts of expressions over some rows. */
final class ScalarFacts {
  private ScalarFacts() {}

  /** The operations that facts and errors are followed through, in either language. */
  enum Operation {
    CAST,
    NEGATE,
    ABS,
    PLUS,
    MINUS,
    TIMES,
    DIVIDE,
    LEAST,
    GREATEST,
    CASE,
    OTHER;

    static Operation of(RexCall call) {
      SqlOperator operator = call.getOperator();
      boolean numeric =
          SqlTypeUtil.isNumeric(call.getType())
              && arguments(call).stream().allMatch(value -> SqlTypeUtil.isNumeric(value.getType()));
      if (!numeric || call instanceof RexOver) {
        return OTHER;
      } else if (operator.equals(SqlStdOperatorTable.ABS)
          || operator.equals(FloatFunctions.UNARY.get("abs"))) {
        return ABS;
      } else if (operator.equals(FloatFunctions.LEAST)) {
        return LEAST;
      } else if (operator.equals(FloatFunctions.GREATEST)) {
        return GREATEST;
      }
      return switch (call.getKind()) {
        case CAST -> CAST;
        case MINUS_PREFIX -> NEGATE;
        case PLUS -> PLUS;
        case MINUS -> MINUS;
        case TIMES -> TIMES;
        case DIVIDE -> DIVIDE;
        case LEAST -> LEAST;
        case GREATEST -> GREATEST;
        case CASE -> CASE;
        default -> OTHER;
      };
    }
  }

  /** Returns the operands of a call, less the conditions of a CASE. */
  static List<RexNode> arguments(RexCall call) {
    return IntStream.range(0, call.getOperands().size())
        .filter(i -> !call.isA(SqlKind.CASE) || !RexUtil.isCasePredicate(call, i))
        .mapToObj(call.getOperands()::get)
        .toList();
  }

  static ColumnFacts of(RexNode node, RowFacts input) {
    OptionalInt copied = copiedColumn(node, input);
    if (copied.isPresent()) {
      return input.column(copied.getAsInt());
    }
    ColumnFacts facts = node instanceof RexCall call ? ofCall(call, input) : ofLeaf(node);
    boolean isFunctionOfRow = RexUtil.isDeterministic(node) && !RexOver.containsOver(node);
    return new ColumnFacts(
        facts.range(),
        SqlTypeUtil.isExactNumeric(node.getType()) ? Basis.NONE : facts.finite(),
        isFunctionOfRow ? input.distinct(RelOptUtil.InputFinder.bits(node)) : input.rows(),
        facts.subject(),
        false);
  }

  /** Returns the column that an expression tells rows apart by, and whose facts it has. */
  static OptionalInt copiedColumn(RexNode node, RowFacts input) {
    if (node instanceof RexInputRef column) {
      return OptionalInt.of(column.getIndex());
    }
    // The series of one metric all have the same name, type and unit.
    if (node instanceof RexCall call
        && call.getOperator().equals(LabelFunctions.DROP)
        && Util.skip(call.getOperands()).stream()
            .map(RexLiteral::stringValue)
            .allMatch(Labels.METADATA::contains)) {
      OptionalInt labels = copiedColumn(call.getOperands().get(0), input);
      if (labels.isPresent() && input.column(labels.getAsInt()).verbatim()) {
        return labels;
      }
    }
    return OptionalInt.empty();
  }

  /** Returns the facts of the rows that pass some conditions. */
  static RowFacts where(RowFacts input, Collection<RexNode> conditions) {
    List<ColumnFacts> columns = new ArrayList<>(input.columns());
    for (RexNode condition : conditions) {
      if (condition instanceof RexCall call
          && call.getOperands().size() == 2
          && call.getOperands().get(0) instanceof RexInputRef column
          && call.getOperands().get(1) instanceof RexLiteral literal) {
        ColumnFacts facts = columns.get(column.getIndex());
        ValueRange passing = passing(call, ofLeaf(literal).range());
        columns.set(column.getIndex(), facts.withRange(facts.range().and(passing)));
      }
    }
    return input.withColumns(columns);
  }

  private static ValueRange passing(RexCall comparison, ValueRange constant) {
    SqlOperator operator = comparison.getOperator();
    if (comparison.isA(EnumSet.of(SqlKind.GREATER_THAN, SqlKind.GREATER_THAN_OR_EQUAL))
        || operator.equals(FloatComparisons.GREATER)
        || operator.equals(FloatComparisons.GREATER_OR_EQUAL)) {
      return new ValueRange(constant.depth(), UpperBounds.NONE);
    } else if (comparison.isA(EnumSet.of(SqlKind.LESS_THAN, SqlKind.LESS_THAN_OR_EQUAL))
        || operator.equals(FloatComparisons.LESS)
        || operator.equals(FloatComparisons.LESS_OR_EQUAL)) {
      return new ValueRange(UpperBounds.NONE, constant.height());
    }
    return ValueRange.ANY;
  }

  private static ColumnFacts ofLeaf(RexNode node) {
    if (node instanceof RexLiteral literal && SqlTypeUtil.isNumeric(literal.getType())) {
      // Any range is true of NULL.
      double value = Objects.requireNonNullElse(literal.getValueAs(Double.class), 0.0);
      if (Double.isFinite(value)) {
        return ColumnFacts.UNKNOWN.derive(ValueRange.between(value, value), Basis.NONE);
      }
    }
    return ColumnFacts.UNKNOWN;
  }

  private static ColumnFacts ofCall(RexCall call, RowFacts input) {
    List<ColumnFacts> operands = arguments(call).stream().map(value -> of(value, input)).toList();
    Operation operation = Operation.of(call);
    List<ValueRange> ranges = operands.stream().map(ColumnFacts::range).toList();
    ValueRange range =
        switch (operation) {
          case CAST -> ranges.get(0);
          case NEGATE -> ranges.get(0).negate();
          case ABS -> ranges.get(0).abs();
          case PLUS -> ranges.get(0).plus(ranges.get(1));
          case MINUS -> ranges.get(0).plus(ranges.get(1).negate());
          case TIMES -> ranges.get(0).times(ranges.get(1));
          case DIVIDE -> ranges.get(0).times(ranges.get(1).reciprocal());
          case LEAST -> ranges.stream().reduce(ValueRange::least).orElseThrow();
          case GREATEST -> ranges.stream().reduce(ValueRange::greatest).orElseThrow();
          case CASE -> ranges.stream().reduce(ValueRange::or).orElseThrow();
          case OTHER -> ValueRange.ANY;
        };
    Basis finite =
        operands.stream()
            .map(ColumnFacts::finite)
            .reduce(UpperBounds.finite(range.magnitude(), "every value").basis(), Basis::and);
    Set<String> subjects =
        operands.stream().flatMap(operand -> operand.subject().stream()).collect(toImmutableSet());
    return new ColumnFacts(
        SqlTypeUtil.isExactNumeric(call.getType()) && rounds(call) ? range.rounded() : range,
        operation == Operation.CAST && !rounds(call) ? operands.get(0).finite() : finite,
        UpperBounds.NONE,
        subjects.size() == 1 ? subjects.stream().findFirst() : Optional.empty(),
        false);
  }

  /** Returns whether a numeric call may round its result by more than a double does. */
  static boolean rounds(RexCall call) {
    List<RelDataType> types = RexUtil.types(arguments(call));
    if (isDouble(call.getType())) {
      return false;
    } else if (call.isA(SqlKind.DIVIDE)
        || !SqlTypeUtil.isExactNumeric(call.getType())
        || !types.stream().allMatch(SqlTypeUtil::isExactNumeric)) {
      return true;
    }
    IntStream scales = types.stream().mapToInt(RelDataType::getScale);
    return call.getType().getScale()
        < (call.isA(SqlKind.TIMES) ? scales.sum() : scales.max().orElse(0));
  }

  static boolean isDouble(RelDataType type) {
    return type.getSqlTypeName() == SqlTypeName.DOUBLE
        || type.getSqlTypeName() == SqlTypeName.FLOAT;
  }
}
