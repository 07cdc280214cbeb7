package io.asap.sql;

import io.asap.function.Statistic;
import io.asap.function.StatisticFunction;
import io.asap.normalize.Clock;
import io.asap.normalize.Percentile;
import io.asap.sql.macro.SourcePositions;
import io.asap.sql.macro.TimeArithmetic;
import io.asap.sql.postgresql.PostgresBranches;
import io.asap.sql.postgresql.PostgresFunctions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.prepare.CalciteSqlValidator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlInsert;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.SqlValidatorTable;
import org.apache.calcite.util.Pair;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's validator, with the aggregates that ASAP computes itself, and with columns before
 * aliases.
 */
public final class AsapValidator extends CalciteSqlValidator {
  private static final BigDecimal HALF = new BigDecimal("0.5");

  private final Dialect dialect;
  private final ExpressionLimits limits = new ExpressionLimits();

  public AsapValidator(
      SqlOperatorTable operators,
      CalciteCatalogReader catalog,
      JavaTypeFactory types,
      SqlValidator.Config config,
      Dialect dialect) {
    super(
        dialect == Dialect.POSTGRESQL
            ? SqlOperatorTables.chain(operators, PostgresFunctions.table())
            : operators,
        catalog,
        types,
        config);
    this.dialect = dialect;
  }

  @Override
  public @Nullable SqlCall makeNullaryCall(SqlIdentifier id) {
    SqlCall call = super.makeNullaryCall(id);
    if (call == null || dialect == Dialect.CALCITE || !Clock.isClock(call.getOperator())) {
      return call;
    }
    SqlParserPos pos = id.getParserPosition();
    return call.getOperator().createCall(pos, SqlLiteral.createExactNumeric("3", pos));
  }

  @Override
  protected @Nullable SqlNode performUnconditionalRewrites(
      @Nullable SqlNode original, boolean underFrom) {
    SqlNode node =
        limits.descend(original, each -> super.performUnconditionalRewrites(each, underFrom));
    if (!(node instanceof SqlCall call)) {
      return node;
    }
    if (call.getKind() == SqlKind.OVER && call.operand(0).getKind() == SqlKind.FILTER) {
      call.setOperand(0, withoutFilter(call.operand(0)));
    }
    if (dialect != Dialect.CALCITE && call.getKind() == SqlKind.OVER) {
      orderAsPeers(call);
    }
    Optional<Statistic> ofPairs = statisticOfPairs(call);
    if (ofPairs.isPresent()) {
      return ofPairs(call, ofPairs.get());
    }
    if (dialect != Dialect.CALCITE && call.isA(EnumSet.of(SqlKind.CAST, SqlKind.SAFE_CAST))) {
      call.setOperand(1, unpadded(call.operand(1)));
    }
    if (isUndeclared(call, "APPROX_QUANTILE")) {
      if (call.operandCount() != 2) {
        throw SourcePositions.at(call.getParserPosition(), "write APPROX_QUANTILE(x, 0.99)");
      }
      return Percentile.approximate(fraction(call.operand(1)))
          .createCall(call.getParserPosition(), call.<SqlNode>operand(0));
    }
    if (isUndeclared(call, "MEDIAN")) {
      requireOneOperand(call);
      return Percentile.of(HALF, true, false)
          .createCall(
              call.getFunctionQuantifier(), call.getParserPosition(), call.getOperandList());
    }
    if (call.getKind() == SqlKind.WITHIN_GROUP
        && call.operand(0) instanceof SqlCall inner
        && inner.getOperator() instanceof SqlAggFunction function
        && function.isPercentile()) {
      return percentile(inner, call.operand(1));
    }
    return dialect == Dialect.WORKLOAD ? TimeArithmetic.rewrite(call) : call;
  }

  /** Calcite asks for an order in {@code RANK() OVER ()}. By a constant, all rows are peers. */
  private static void orderAsPeers(SqlCall over) {
    if (over.operand(0) instanceof SqlCall function
        && function.getOperator().requiresOrder()
        && over.operand(1) instanceof SqlWindow window
        && window.getRefName() == null
        && window.getOrderList().isEmpty()) {
      window.setOrderList(
          SqlNodeList.of(SqlLiteral.createBoolean(true, window.getParserPosition())));
    }
  }

  /** Calcite has no FILTER in a window. Its aggregates pass over a first argument that is NULL. */
  private static SqlNode withoutFilter(SqlCall filter) {
    SqlCall aggregate = filter.operand(0);
    SqlParserPos pos = filter.getParserPosition();
    if (aggregate.operandCount() == 0
        || !(aggregate.getOperator() instanceof SqlAggFunction function)
        || !function.allowsFilter()
        || function.requiresOver()
        || aggregate.isA(
            EnumSet.of(
                SqlKind.ARRAY_AGG,
                SqlKind.FIRST_VALUE,
                SqlKind.LAST_VALUE,
                SqlKind.NTH_VALUE,
                SqlKind.LAG,
                SqlKind.LEAD))) {
      throw SourcePositions.at(
          pos,
          "FILTER is not supported for %s in a window"
              .formatted(aggregate.getOperator().getName()));
    }
    List<SqlNode> operands = new ArrayList<>(aggregate.getOperandList());
    SqlNode value =
        operands.get(0) instanceof SqlIdentifier id && id.isStar()
            ? SqlLiteral.createBoolean(true, pos)
            : operands.get(0);
    operands.set(
        0,
        new SqlCase(
            pos,
            null,
            SqlNodeList.of(filter.operand(1)),
            SqlNodeList.of(value),
            SqlLiteral.createNull(pos)));
    return function.createCall(
        aggregate.getFunctionQuantifier(), aggregate.getParserPosition(), operands);
  }

  /** Finds the statistics of two arguments, which Calcite lacks or computes unstably. */
  private Optional<Statistic> statisticOfPairs(SqlCall call) {
    String name =
        call.getOperator()
            .getName()
            .toUpperCase(Locale.ROOT)
            .replaceFirst("^(MIN|MAX)_BY$", "ARG_$1");
    return Stream.<Statistic>concat(
            Stream.of(Statistic.Paired.values()),
            Stream.of(Statistic.Outermost.ARG_MIN, Statistic.Outermost.ARG_MAX))
        .filter(
            statistic ->
                statistic.toString().equals(name)
                    && !(call.getOperator() instanceof StatisticFunction))
        .filter(
            any ->
                call.getOperator() instanceof SqlAggFunction
                    ? dialect != Dialect.CALCITE
                    : isUndeclared(call, name))
        .findFirst();
  }

  private SqlNode ofPairs(SqlCall call, Statistic statistic) {
    SqlParserPos pos = call.getParserPosition();
    if (call.operandCount() != 2) {
      throw SourcePositions.at(pos, statistic + " takes two arguments");
    }
    SqlNode type = SqlTypeUtil.convertTypeToSpec(typeFactory.createSqlType(SqlTypeName.DOUBLE));
    return new StatisticFunction(statistic)
        .createCall(
            call.getFunctionQuantifier(),
            pos,
            call.getOperandList().stream()
                .map(
                    operand ->
                        statistic instanceof Statistic.Paired
                            ? SqlStdOperatorTable.CAST.createCall(pos, operand, type)
                            : operand)
                .toList());
  }

  /** Calcite drops the frame of a window that refines a named one. */
  @Override
  public SqlWindow resolveWindow(SqlNode windowOrName, SqlValidatorScope scope) {
    SqlWindow resolved = super.resolveWindow(windowOrName, scope);
    if (!(windowOrName instanceof SqlWindow written) || written.getRefName() == null) {
      return resolved;
    }
    return SqlWindow.create(
        null,
        null,
        resolved.getPartitionList(),
        resolved.getOrderList(),
        SqlLiteral.createBoolean(written.isRows(), written.getParserPosition()),
        written.getLowerBound(),
        written.getUpperBound(),
        null,
        written.getExclude(),
        written.getParserPosition());
  }

  @Override
  protected void validateGroupClause(SqlSelect select) {
    if (dialect == Dialect.POSTGRESQL) {
      ColumnsFirst columns = new ColumnsFirst(getWhereScope(select), true);
      select.setGroupBy((SqlNodeList) columns.in(select.getGroup()));
      select.setHaving(columns.in(select.getHaving()));
    }
    super.validateGroupClause(select);
  }

  @Override
  protected void validateOrderList(SqlSelect select) {
    SqlNodeList order = select.getOrderList();
    if (order != null && dialect != Dialect.CALCITE) {
      ColumnsFirst columns = new ColumnsFirst(getWhereScope(select), dialect == Dialect.POSTGRESQL);
      for (int i = 0; i < order.size(); i++) {
        order.set(i, columns.inOrderKey(order.get(i)));
      }
    }
    super.validateOrderList(select);
  }

  @Override
  public RelDataType deriveType(SqlValidatorScope scope, SqlNode node) {
    if (node instanceof SqlCall call
        && call.operandCount() == 1
        && call.getOperator() instanceof SqlAggFunction function
        && function.isPercentile()) {
      throw SourcePositions.at(
          call.getParserPosition(), "the percentile has no values; add WITHIN GROUP (ORDER BY x)");
    }
    if (dialect == Dialect.POSTGRESQL && node instanceof SqlCase choice) {
      PostgresBranches.coerce(choice, branch -> deriveType(scope, branch), typeFactory);
    }
    return super.deriveType(scope, node);
  }

  /** Refuses to insert a written fraction into a column of integers, which Calcite would cut. */
  @Override
  protected void checkTypeAssignment(
      @Nullable SqlValidatorScope scope,
      SqlValidatorTable table,
      RelDataType source,
      RelDataType target,
      SqlNode query) {
    if (dialect != Dialect.CALCITE
        && query instanceof SqlInsert insert
        && insert.getSource().getKind() == SqlKind.VALUES) {
      for (SqlNode row : ((SqlCall) insert.getSource()).getOperandList()) {
        Pair.forEach(
            ((SqlCall) row).getOperandList(), target.getFieldList(), AsapValidator::checkFraction);
      }
    }
    super.checkTypeAssignment(scope, table, source, target, query);
  }

  private static void checkFraction(SqlNode value, RelDataTypeField column) {
    if (SqlTypeUtil.isIntType(column.getType())
        && value instanceof SqlNumericLiteral number
        && number.getValueAs(BigDecimal.class).stripTrailingZeros().scale() > 0) {
      throw SourcePositions.at(
          value.getParserPosition(),
          "%s is a %s, which cannot hold %s; round the value, or declare the column as double"
              .formatted(column.getName(), column.getType(), number));
    }
  }

  /** Returns a VARCHAR for a CHAR, whose padding would count where it meets other text. */
  private static SqlNode unpadded(SqlNode type) {
    if (!(type instanceof SqlDataTypeSpec spec
        && spec.getTypeNameSpec() instanceof SqlBasicTypeNameSpec name
        && name.getTypeName().getSimple().equals(SqlTypeName.CHAR.name()))) {
      return type;
    }
    SqlParserPos pos = type.getParserPosition();
    int length =
        name.getPrecision() == RelDataType.PRECISION_NOT_SPECIFIED ? 1 : name.getPrecision();
    return new SqlDataTypeSpec(
        new SqlBasicTypeNameSpec(SqlTypeName.VARCHAR, length, name.getCharSetName(), pos), pos);
  }

  /** A function of that name in the schema or a library takes precedence. */
  private boolean isUndeclared(SqlCall call, String name) {
    if (!(call.getOperator() instanceof SqlUnresolvedFunction function)
        || !function.getNameAsId().isSimple()
        || !function.getName().equalsIgnoreCase(name)) {
      return false;
    }
    List<SqlOperator> declared = new ArrayList<>();
    getOperatorTable()
        .lookupOperatorOverloads(
            function.getNameAsId(),
            function.getFunctionType(),
            SqlSyntax.FUNCTION,
            declared,
            getCatalogReader().nameMatcher());
    return declared.isEmpty();
  }

  private static SqlCall percentile(SqlCall call, SqlNodeList order) {
    requireOneOperand(call);
    if (order.size() != 1) {
      throw SourcePositions.at(
          order.getParserPosition(), "a percentile orders by one expression; remove the others");
    }
    SqlNode value = order.get(0);
    // A percentile ignores NULLs, wherever they sort.
    if (value.getKind() == SqlKind.NULLS_FIRST || value.getKind() == SqlKind.NULLS_LAST) {
      value = ((SqlCall) value).operand(0);
    }
    boolean descending = value.getKind() == SqlKind.DESCENDING;
    return Percentile.of(
            fraction(call.operand(0)), call.getKind() == SqlKind.PERCENTILE_CONT, descending)
        .createCall(
            call.getParserPosition(), descending ? ((SqlCall) value).<SqlNode>operand(0) : value);
  }

  private static BigDecimal fraction(SqlNode node) {
    if (node instanceof SqlNumericLiteral literal) {
      BigDecimal fraction = literal.getValueAs(BigDecimal.class);
      if (fraction.signum() >= 0 && fraction.compareTo(BigDecimal.ONE) <= 0) {
        return fraction;
      }
    }
    throw SourcePositions.at(
        node.getParserPosition(),
        "a percentile's fraction must be a literal from 0 to 1; write 0.99 for the 99th");
  }

  private static void requireOneOperand(SqlCall call) {
    if (call.operandCount() != 1 || (call.operand(0) instanceof SqlIdentifier id && id.isStar())) {
      throw SourcePositions.at(
          call.getParserPosition(),
          "a percentile takes one argument; write MEDIAN(x) or"
              + " PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY x)");
    }
  }
}
