package io.asap.sql.macro;

import io.asap.function.AsapRexBuilder;
import io.asap.function.EvaluationException;
import io.asap.workload.InputException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.type.InferTypes;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.SqlOperandTypeInference;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexContext;

/**
 * A function that stands for another expression, which depends on its operands' types. The
 * validator expands it over placeholders to learn its type, and the converter over the real
 * operands, so each meaning is written once.
 */
public final class Macro extends SqlFunction {
  private final int fewest;
  private final int most;
  private final Function<MacroCall, RexNode> expansion;

  /**
   * Creates a macro that takes from some to some operands.
   *
   * @param parameters gives a type to each operand that is a {@code ?}
   */
  public Macro(
      String name,
      int fewest,
      int most,
      SqlOperandTypeInference parameters,
      Function<MacroCall, RexNode> expansion) {
    super(
        name,
        SqlKind.OTHER_FUNCTION,
        null,
        parameters,
        OperandTypes.VARIADIC,
        SqlFunctionCategory.SYSTEM);
    this.fewest = fewest;
    this.most = most;
    this.expansion = expansion;
  }

  /** Creates one whose parameters have the type of what stands beside them. */
  public Macro(String name, int fewest, int most, Function<MacroCall, RexNode> expansion) {
    this(name, fewest, most, Macro::inferFromNeighbours, expansion);
  }

  /** Beside an interval stands a time. */
  private static void inferFromNeighbours(
      SqlCallBinding binding, RelDataType result, RelDataType[] operands) {
    InferTypes.FIRST_KNOWN.inferOperandTypes(binding, result, operands);
    for (int i = 0; i < operands.length; i++) {
      if (binding.operand(i) instanceof SqlDynamicParam && SqlTypeUtil.isInterval(operands[i])) {
        operands[i] = binding.getTypeFactory().createSqlType(SqlTypeName.TIMESTAMP, 3);
      }
    }
  }

  /** Unlike the inherited method, does not look the name up in an operator table. */
  @Override
  public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
    call.getOperandList().forEach(operand -> validator.deriveType(scope, operand));
    return validateOperands(validator, scope, call);
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    SqlCall call = ((SqlCallBinding) binding).getCall();
    RexBuilder rex = new AsapRexBuilder(binding.getTypeFactory());
    List<RexNode> operands = new ArrayList<>();
    for (SqlNode operand : call.getOperandList()) {
      operands.add(
          operand instanceof SqlCharStringLiteral text
              ? rex.makeLiteral(text.getValueAs(String.class))
              : SqlUtil.isNullLiteral(operand, false)
                  ? rex.makeNullLiteral(binding.getTypeFactory().createSqlType(SqlTypeName.NULL))
                  : rex.makeInputRef(binding.getOperandType(operands.size()), operands.size()));
    }
    return expand(call, rex, operands).getType();
  }

  /** Returns the expression that a validated call stands for. */
  public RexNode convert(SqlRexContext context, SqlCall call) {
    RexBuilder rex = context.getRexBuilder();
    List<RexNode> operands = new ArrayList<>();
    for (SqlNode operand : call.getOperandList()) {
      operands.add(
          SqlUtil.isNullLiteral(operand, false)
              ? rex.makeNullLiteral(rex.getTypeFactory().createSqlType(SqlTypeName.NULL))
              : context.convertExpression(operand));
    }
    RexNode result = expand(call, rex, operands);
    RelDataType type = context.getValidator().getValidatedNodeTypeIfKnown(call);
    // Constants may have been folded into something that cannot be NULL.
    return type == null || type.equals(result.getType())
        ? result
        : rex.makeAbstractCast(type, result, false);
  }

  private RexNode expand(SqlCall call, RexBuilder rex, List<RexNode> operands) {
    try {
      if (operands.size() < fewest || operands.size() > most) {
        throw new InputException(
            "%s with %d arguments is not supported".formatted(getName(), operands.size()));
      }
      return expansion.apply(new MacroCall(getName(), rex, operands));
    } catch (InputException | EvaluationException e) {
      throw SourcePositions.at(call.getParserPosition(), String.valueOf(e.getMessage()));
    }
  }
}
