package io.asap.runtime.expression;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.Sarg;
import org.jspecify.annotations.Nullable;

/** Tests whether an integer or a text is among a list of literals, with one look-up. */
record ValueSet(Expression operand, Set<Object> values, boolean isWanted, RexUnknownAs ofNull)
    implements Expression {
  /** Returns the test, or nothing if a SEARCH is of another kind. */
  static Optional<Expression> of(RexCall search, ExpressionCompiler compiler) {
    RexNode operand = search.operands.get(0);
    Sarg<?> sarg = requireNonNull(((RexLiteral) search.operands.get(1)).getValueAs(Sarg.class));
    boolean isWhole =
        Numbers.fitsLong(operand.getType()) && Numbers.fitsLong(search.operands.get(1).getType());
    if ((!isWhole && operand.getType().getSqlTypeName() != SqlTypeName.VARCHAR)
        || (!sarg.isPoints() && !sarg.isComplementedPoints())) {
      return Optional.empty();
    }
    Set<Object> values = new HashSet<>();
    for (Range<?> point :
        (sarg.isPoints() ? sarg.rangeSet : sarg.rangeSet.complement()).asRanges()) {
      values.add(
          point.lowerEndpoint() instanceof NlsString text
              ? text.getValue()
              : (Object) ((Number) point.lowerEndpoint()).longValue());
    }
    return Optional.of(
        new ValueSet(compiler.compile(operand), values, sarg.isPoints(), sarg.nullAs));
  }

  @Override
  public @Nullable Object evaluate(Object[] row, Context context) {
    Object value = Leaves.valueOf(operand, row, context);
    if (value == null) {
      return ofNull == RexUnknownAs.UNKNOWN ? null : ofNull.toBoolean();
    }
    return values.contains(value instanceof Number number ? (Object) number.longValue() : value)
        == isWanted;
  }
}
