package io.asap.function;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Makes integer arithmetic fail where Calcite's generated code would wrap around. It is applied
 * just before code is generated, so plans and the names of stored states keep the plain operators.
 *
 * <p>Calcite's own {@code ConvertToChecked} leaves sums and {@code ABS} alone, and puts a cast on
 * every decimal, which would cut the fractions of a database's NUMERIC without a scale.
 */
public final class CheckedArithmetic extends RexShuttle {
  private static final Map<SqlOperator, SqlOperator> CHECKED =
      Map.of(
          SqlStdOperatorTable.PLUS, SqlStdOperatorTable.CHECKED_PLUS,
          SqlStdOperatorTable.MINUS, SqlStdOperatorTable.CHECKED_MINUS,
          SqlStdOperatorTable.MULTIPLY, SqlStdOperatorTable.CHECKED_MULTIPLY,
          SqlStdOperatorTable.DIVIDE, SqlStdOperatorTable.CHECKED_DIVIDE,
          SqlStdOperatorTable.UNARY_MINUS, SqlStdOperatorTable.CHECKED_UNARY_MINUS);

  private static final int LONG_DIGITS = 19;

  private final RexBuilder rex;

  public CheckedArithmetic(RexBuilder rex) {
    this.rex = rex;
  }

  /** Rewrites an operator and all below it. */
  public static RelNode rewrite(RelNode rel) {
    List<RelNode> inputs = rel.getInputs().stream().map(CheckedArithmetic::rewrite).toList();
    RelNode copy = inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs);
    CheckedArithmetic checked = new CheckedArithmetic(rel.getCluster().getRexBuilder());
    return copy instanceof Aggregate aggregate ? checked.widen(aggregate) : copy.accept(checked);
  }

  @Override
  public RexNode visitCall(RexCall original) {
    RexCall call = (RexCall) super.visitCall(original);
    RelDataType type = call.getType();
    List<RexNode> operands = call.getOperands();
    if (!isInteger(type) || !operands.stream().allMatch(operand -> isInteger(operand.getType()))) {
      return call;
    } else if (call.getOperator().equals(SqlStdOperatorTable.ABS)) {
      RexNode number = operands.get(0);
      RexNode zero = rex.makeExactLiteral(BigDecimal.ZERO);
      RexNode isNegative = rex.makeCall(SqlStdOperatorTable.LESS_THAN, number, zero);
      RexNode negated = rex.makeCall(type, SqlStdOperatorTable.CHECKED_UNARY_MINUS, operands);
      return rex.makeCall(type, SqlStdOperatorTable.CASE, List.of(isNegative, negated, number));
    }
    SqlOperator checked = CHECKED.get(call.getOperator());
    return checked == null ? call : rex.makeCall(type, checked, operands);
  }

  @Override
  public RexNode visitSubQuery(RexSubQuery subquery) {
    return ((RexSubQuery) super.visitSubQuery(subquery)).clone(rewrite(subquery.rel));
  }

  @Override
  public RexNode visitOver(RexOver original) {
    RexOver over = (RexOver) super.visitOver(original);
    RexNode wider = wider(over.getAggOperator(), over.getType(), over.getOperands());
    if (wider == null) {
      return over;
    }
    RexWindow window = over.getWindow();
    RexNode sum =
        rex.makeOver(
            resultType(over.getAggOperator(), wider, over.getType()),
            over.getAggOperator(),
            List.of(wider),
            window.partitionKeys,
            window.orderKeys,
            window.getLowerBound(),
            window.getUpperBound(),
            window.getExclude(),
            window.isRows(),
            true,
            false,
            over.isDistinct(),
            over.ignoreNulls());
    return rex.makeCast(over.getType(), sum);
  }

  /** Adds in a wider type, and casts back, which fails if the result is too large. */
  private RelNode widen(Aggregate aggregate) {
    RelNode input = aggregate.getInput();
    List<RexNode> columns = new ArrayList<>(rex.identityProjects(input.getRowType()));
    List<AggregateCall> calls = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      List<RexNode> arguments = call.getArgList().stream().map(columns::get).toList();
      RexNode wider = wider(call.getAggregation(), call.getType(), arguments);
      if (wider == null) {
        calls.add(call);
        continue;
      }
      columns.add(wider);
      calls.add(
          AggregateCall.create(
              call.getParserPosition(),
              call.getAggregation(),
              call.isDistinct(),
              call.isApproximate(),
              call.ignoreNulls(),
              call.rexList,
              List.of(columns.size() - 1),
              call.filterArg,
              call.distinctKeys,
              call.getCollation(),
              resultType(call.getAggregation(), wider, call.getType()),
              call.getName()));
    }
    if (columns.size() == input.getRowType().getFieldCount()) {
      return aggregate;
    }
    RelNode wide =
        aggregate.copy(
            aggregate.getTraitSet(),
            LogicalProject.create(input, List.of(), columns, (List<String>) null, Set.of()),
            aggregate.getGroupSet(),
            aggregate.getGroupSets(),
            calls);
    return RelOptUtil.createCastRel(wide, aggregate.getRowType(), true);
  }

  /** Returns the argument of a sum or an average in a wider type, if the result's is not one. */
  private @Nullable RexNode wider(
      SqlAggFunction function, RelDataType result, List<RexNode> arguments) {
    boolean sums = function.getKind() == SqlKind.SUM || function.getKind() == SqlKind.SUM0;
    boolean isLong = result.getSqlTypeName() == SqlTypeName.BIGINT;
    if (!(sums || (function.getKind() == SqlKind.AVG && !isLong))
        || !isInteger(result)
        || arguments.get(0).getType().getSqlTypeName() != result.getSqlTypeName()) {
      return null;
    }
    RexNode argument = arguments.get(0);
    RelDataTypeFactory types = rex.getTypeFactory();
    RelDataType type =
        isLong
            ? types.createSqlType(SqlTypeName.DECIMAL, LONG_DIGITS, 0)
            : types.createSqlType(SqlTypeName.BIGINT);
    return rex.makeCast(
        types.createTypeWithNullability(type, argument.getType().isNullable()), argument);
  }

  private RelDataType resultType(SqlAggFunction function, RexNode argument, RelDataType narrow) {
    RelDataTypeFactory types = rex.getTypeFactory();
    RelDataType type =
        function.getKind() == SqlKind.AVG
            ? types.getTypeSystem().deriveAvgAggType(types, argument.getType())
            : types.getTypeSystem().deriveSumType(types, argument.getType());
    return types.createTypeWithNullability(type, narrow.isNullable());
  }

  private static boolean isInteger(RelDataType type) {
    return SqlTypeName.INT_TYPES.contains(type.getSqlTypeName());
  }
}
