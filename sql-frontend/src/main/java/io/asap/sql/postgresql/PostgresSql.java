package io.asap.sql.postgresql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.asap.function.Statistic;
import io.asap.function.StatisticFunction;
import io.asap.function.TimeBuckets;
import io.asap.function.TimeExpression;
import io.asap.normalize.Rewrites;
import io.asap.sql.macro.IntervalText;
import io.asap.sql.macro.TimeArithmetic;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableModify;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlWriter;
import org.apache.calcite.sql.fun.SqlBasicAggFunction;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlMinMaxAggFunction;
import org.apache.calcite.sql.fun.SqlPosixRegexOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Respells algebra so that Calcite's {@code RelToSqlConverter} writes SQL which means the same to
 * PostgreSQL, in a session whose zone is UTC. An operator that is not known to is not written at
 * all.
 */
public final class PostgresSql {
  private static final Set<SqlKind> SAME_KINDS =
      Sets.union(
          SqlKind.BINARY_COMPARISON,
          EnumSet.of(
              SqlKind.AND,
              SqlKind.OR,
              SqlKind.NOT,
              SqlKind.SEARCH,
              SqlKind.CASE,
              SqlKind.COALESCE,
              SqlKind.IS_NULL,
              SqlKind.IS_NOT_NULL,
              SqlKind.IS_TRUE,
              SqlKind.IS_NOT_TRUE,
              SqlKind.IS_FALSE,
              SqlKind.IS_NOT_FALSE,
              SqlKind.PLUS,
              SqlKind.MINUS,
              SqlKind.TIMES,
              SqlKind.MINUS_PREFIX,
              SqlKind.PLUS_PREFIX,
              SqlKind.MOD,
              SqlKind.TRIM,
              SqlKind.CHAR_LENGTH));

  private static final Set<SqlOperator> SAME =
      ImmutableSet.of(
          SqlStdOperatorTable.CONCAT,
          SqlStdOperatorTable.UPPER,
          SqlStdOperatorTable.LOWER,
          SqlStdOperatorTable.SUBSTRING,
          SqlStdOperatorTable.REPLACE,
          SqlStdOperatorTable.ASCII,
          SqlStdOperatorTable.ABS,
          SqlStdOperatorTable.SIGN,
          SqlStdOperatorTable.EXP,
          SqlStdOperatorTable.LN,
          SqlStdOperatorTable.POWER,
          SqlStdOperatorTable.SIN,
          SqlStdOperatorTable.COS,
          SqlStdOperatorTable.CURRENT_TIMESTAMP,
          SqlStdOperatorTable.LOCALTIMESTAMP,
          SqlStdOperatorTable.CURRENT_DATE,
          SqlLibraryOperators.TO_CHAR_PG,
          SqlLibraryOperators.STARTS_WITH,
          SqlLibraryOperators.LPAD,
          SqlLibraryOperators.RPAD,
          SqlLibraryOperators.REPEAT,
          SqlLibraryOperators.MD5,
          SqlLibraryOperators.REGEXP_REPLACE_PG_3,
          SqlLibraryOperators.REGEXP_REPLACE_PG_4);

  private static final ImmutableMap<SqlOperator, String> SCALARS =
      ImmutableMap.<SqlOperator, String>builder()
          .put(PostgresScalars.FLOAT_DIVIDE, "#0::float8 / #1")
          .put(PostgresComparisons.TEXT_LESS, "#0 < #1")
          .put(PostgresComparisons.TEXT_AT_MOST, "#0 <= #1")
          .put(PostgresComparisons.AS_TEXT, "#0::text")
          .put(PostgresScalars.ROUND_HALF_EVEN, "round(#0::float8)")
          .put(PostgresScalars.TRUNCATE_FRACTION, "trunc(#0::float8)")
          .put(PostgresScalars.SQUARE_ROOT, "sqrt(#0::float8)")
          .put(PostgresScalars.LOGARITHM, "log(#0::float8)")
          .put(PostgresScalars.LEFT_PART, "left(#0, #1)")
          .put(PostgresScalars.RIGHT_PART, "right(#0, #1)")
          .put(PostgresScalars.SPLIT_PART, "split_part(#0, #1, #2)")
          .put(PostgresScalars.TO_NUMERIC, "#0::numeric")
          .put(PostgresScalars.TO_TEXT, "#0::text")
          .put(PostgresScalars.TIMESTAMP_TO_TEXT, "#0::timestamp::text")
          .put(PostgresScalars.TEXT_TO_TIMESTAMP, "#0::timestamp")
          .put(PostgresScalars.TEXT_TO_INTERVAL, "#0::interval")
          .put(PostgresScalars.TEXT_TO_BOOLEAN, "#0::boolean")
          .put(PostgresScalars.TIME_BETWEEN, "#0 - #1")
          .put(PostgresScalars.FROM_EPOCH, "to_timestamp(#0)::timestamp")
          .put(PostgresScalars.TIME_FIELD, "date_part(#0, #1)::bigint")
          .put(PostgresScalars.MILLISECONDS, "floor(extract(epoch FROM #0) * 1000)::bigint")
          .put(PostgresScalars.JSON_MEMBER, "(#0::jsonb -> #1)::text")
          .put(PostgresScalars.JSON_MEMBER_TEXT, "#0::jsonb ->> #1")
          .buildOrThrow();

  private static final ImmutableMap<SqlOperator, String> TEMPLATES =
      ImmutableMap.<SqlOperator, String>builder()
          .putAll(SCALARS)
          .put(TimeArithmetic.TEXT_TO_INSTANT, "#0::timestamptz::timestamp")
          .put(TimeArithmetic.SCALE_INTERVAL, "#0 * #1")
          .put(
              TimeBuckets.WINDOW_START,
              "date_bin(#1 * interval '1 ms', #0::timestamp, timestamp 'epoch' + #2 * interval '1 ms')")
          .put(
              TimeBuckets.MONTH_START,
              "date_trunc('month', #0::timestamp) - interval '1 month'"
                  + " * ((((extract(year FROM #0) - 2000) * 12 + extract(month FROM #0) - 1) % #1 + #1) % #1)")
          .put(
              TimeBuckets.ZONED_WINDOW_START,
              "date_bin(#2 * interval '1 ms', #0::timestamptz AT TIME ZONE #1, timestamp 'epoch')"
                  + " - ((#0::timestamptz AT TIME ZONE #1) - #0::timestamp)")
          .put(TimeBuckets.TO_ZONE, "#0::timestamptz AT TIME ZONE #1")
          .put(TimeBuckets.FROM_ZONE, "(#0::timestamp AT TIME ZONE #1)::timestamp")
          .put(TimeBuckets.EPOCH_SECONDS, "extract(epoch FROM #0)::numeric")
          .put(SqlStdOperatorTable.RAND, "random()")
          .buildOrThrow();

  /** Calcite's fields of a time, where PostgreSQL's differ. */
  private static final Map<TimeUnitRange, String> FIELDS =
      Map.of(
          TimeUnitRange.DOW, "extract(dow FROM #1)::bigint + 1",
          TimeUnitRange.SECOND, "floor(extract(second FROM #1))::bigint",
          TimeUnitRange.EPOCH, "trunc(extract(epoch FROM #1))::bigint");

  private static final Set<TimeUnitRange> SAME_FIELDS =
      EnumSet.of(
          TimeUnitRange.MINUTE,
          TimeUnitRange.HOUR,
          TimeUnitRange.DAY,
          TimeUnitRange.ISODOW,
          TimeUnitRange.DOY,
          TimeUnitRange.WEEK,
          TimeUnitRange.MONTH,
          TimeUnitRange.QUARTER,
          TimeUnitRange.YEAR,
          TimeUnitRange.ISOYEAR);

  private static final Set<SqlKind> SAME_AGGREGATES =
      Sets.union(
          SqlKind.AVG_AGG_FUNCTIONS,
          EnumSet.of(SqlKind.COUNT, SqlKind.SUM, SqlKind.SUM0, SqlKind.MIN, SqlKind.MAX));

  private static final Set<SqlKind> SAME_IN_WINDOWS =
      EnumSet.of(
          SqlKind.ROW_NUMBER,
          SqlKind.RANK,
          SqlKind.DENSE_RANK,
          SqlKind.COUNT,
          SqlKind.LAG,
          SqlKind.LEAD);

  private final RexBuilder rex;
  private boolean isKnown = true;

  private PostgresSql(RexBuilder rex) {
    this.rex = rex;
  }

  /** Returns the dialect's own scalar functions. */
  public static Set<SqlOperator> scalars() {
    return SCALARS.keySet();
  }

  /**
   * Returns algebra that is only fit to be written, or nothing if PostgreSQL lacks some part of it.
   */
  public static Optional<RelNode> respell(RelNode query) {
    PostgresSql writer = new PostgresSql(query.getCluster().getRexBuilder());
    RelNode respelled = Rewrites.bottomUp(query, writer::operator);
    return writer.isKnown ? Optional.of(respelled) : Optional.empty();
  }

  /** Returns whether PostgreSQL can compute an expression. */
  public static boolean canWrite(RexNode expression, RexBuilder rex) {
    PostgresSql writer = new PostgresSql(rex);
    expression.accept(writer.new Calls());
    return writer.isKnown;
  }

  private RelNode operator(RelNode rel) {
    isKnown &=
        rel instanceof TableScan
            || rel instanceof Filter
            || rel instanceof Project
            || rel instanceof Aggregate
            || rel instanceof Sort
            || rel instanceof SetOp
            || rel instanceof Values
            || rel instanceof TableModify
            || (rel instanceof LogicalJoin join && join.getJoinType().projectsRight());
    if (rel instanceof Aggregate aggregate) {
      return aggregate(aggregate);
    }
    return rel instanceof Sort ? rel : rel.accept(new Calls());
  }

  private RelNode aggregate(Aggregate aggregate) {
    List<AggregateCall> calls = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      Statistic own =
          call.getAggregation() instanceof StatisticFunction function ? function.statistic() : null;
      SqlKind kind = call.getAggregation().getKind();
      isKnown &=
          call.distinctKeys == null
              && (own instanceof Statistic.Paired
                  || call.getAggregation() instanceof SqlTemplate.Aggregator
                  || own == Statistic.Outermost.GREATEST
                  || (SAME_AGGREGATES.contains(kind) && call.getArgList().size() <= 1));
      String name = own == Statistic.Outermost.GREATEST ? "MAX" : null;
      if (call.getType().getSqlTypeName() == SqlTypeName.BOOLEAN) {
        name = kind == SqlKind.MIN ? "BOOL_AND" : "BOOL_OR";
      }
      SqlAggFunction function =
          name != null
              ? SqlBasicAggFunction.create(
                  name,
                  SqlKind.OTHER_FUNCTION,
                  ReturnTypes.explicit(call.getType()),
                  OperandTypes.ANY)
              : kind == SqlKind.MAX && SqlTypeUtil.isApproximateNumeric(call.getType())
                  ? new MaxOfNumbers()
                  : call.getAggregation();
      isKnown &= !(function instanceof MaxOfNumbers && call.hasFilter());
      calls.add(
          AggregateCall.create(
              function,
              call.isDistinct(),
              false,
              false,
              call.rexList,
              call.getArgList(),
              call.filterArg,
              null,
              call.getCollation(),
              call.getType(),
              call.getName()));
    }
    return aggregate.copy(
        aggregate.getTraitSet(),
        aggregate.getInput(),
        aggregate.getGroupSet(),
        aggregate.getGroupSets(),
        calls);
  }

  /** The greatest value, which is NaN only if all are. */
  private static final class MaxOfNumbers extends SqlMinMaxAggFunction {
    MaxOfNumbers() {
      super(SqlKind.MAX);
    }

    @Override
    public void unparse(SqlWriter writer, SqlCall call, int leftPrecedence, int rightPrecedence) {
      new SqlTemplate("COALESCE(MAX(NULLIF(#0, 'NaN')), MAX(#0))")
          .unparse(writer, call, leftPrecedence, rightPrecedence);
    }
  }

  private final class Calls extends RexShuttle {
    @Override
    public RexNode visitCall(RexCall original) {
      RexCall call = (RexCall) super.visitCall(original);
      if (call.isA(EnumSet.of(SqlKind.FLOOR, SqlKind.CEIL)) && call.operands.size() == 2) {
        return rounded(call);
      }
      String template = TEMPLATES.containsKey(call.op) ? TEMPLATES.get(call.op) : template(call);
      return template == null
          ? call
          : rex.makeCall(
              call.getType(),
              new SqlTemplate(template),
              Lists.transform(call.operands, this::withoutSymbol));
    }

    private RexNode withoutSymbol(RexNode operand) {
      return operand.getType().getSqlTypeName() == SqlTypeName.SYMBOL
          ? rex.makeLiteral(true)
          : operand;
    }

    /** Calcite's weeks start on a Sunday. */
    private RexNode rounded(RexCall call) {
      TimeUnitRange unit =
          requireNonNull(((RexLiteral) call.operands.get(1)).getValueAs(TimeUnitRange.class));
      isKnown &= call.isA(SqlKind.FLOOR) && !TimeExpression.of(call, rex).base().equals(call);
      String time =
          unit == TimeUnitRange.WEEK
              ? "date_trunc('week', #0 + interval '1 day') - interval '1 day'"
              : "date_trunc('%s', #0)".formatted(unit);
      return rex.makeCall(
          call.getType(),
          new SqlTemplate("(%s)::%s".formatted(time, call.getType().getSqlTypeName())),
          call.operands.subList(0, 1));
    }

    @Override
    public RexNode visitOver(RexOver over) {
      isKnown &=
          (SAME_IN_WINDOWS.contains(over.getKind())
                  || over.getAggOperator() instanceof SqlTemplate.Aggregator)
              && !over.isDistinct()
              && !over.ignoreNulls()
              && over.operands.size() < 3;
      return super.visitOver(over);
    }

    /** The bound of a frame must stay a literal. */
    @Override
    public RexWindow visitWindow(RexWindow window) {
      isKnown &=
          Stream.of(window.getLowerBound(), window.getUpperBound())
              .map(RexWindowBound::getOffset)
              .noneMatch(offset -> offset != null && SqlTypeUtil.isInterval(offset.getType()));
      return super.visitWindow(window);
    }

    @Override
    public RexNode visitSubQuery(RexSubQuery subquery) {
      isKnown = false;
      return subquery;
    }

    @Override
    public RexNode visitFieldAccess(RexFieldAccess access) {
      isKnown = false;
      return access;
    }

    @Override
    public RexNode visitLiteral(RexLiteral literal) {
      if (SqlTypeUtil.isInterval(literal.getType()) && !literal.isNull()) {
        String unit = IntervalText.isMonths(literal) ? "months" : "milliseconds";
        return rex.makeCall(
            literal.getType(),
            new SqlTemplate("interval '%d %s'".formatted(literal.getValueAs(Long.class), unit)),
            List.of());
      }
      return literal.getValue() instanceof Double number
          ? rex.makeCall(
              literal.getType(),
              new SqlTemplate(
                  "'%s'::float%d"
                      .formatted(
                          number, literal.getType().getSqlTypeName() == SqlTypeName.REAL ? 4 : 8)),
              List.of())
          : literal;
    }
  }

  /** Returns the SQL of a call, or null if Calcite's will do. */
  private @Nullable String template(RexCall call) {
    RelDataType type = call.getType();
    List<RelDataType> from = RexUtil.types(call.operands);
    if (call.isA(SqlKind.CAST)) {
      return cast(from.get(0), type, call.operands.size());
    } else if (call.isA(SqlKind.DIVIDE) && SqlTypeUtil.isIntType(type)) {
      // A sum of bigints is a numeric there.
      return "#0::bigint / #1::bigint";
    } else if (call.isA(SqlKind.DIVIDE) && SqlTypeUtil.isNumeric(type)) {
      return SqlTypeUtil.isDecimal(type)
          ? "#0::numeric / #1"
          : "CASE #1 WHEN 0 THEN #0 * 'Infinity'::float8 ELSE #0::float8 / NULLIF(#1, 0) END";
    } else if (call.isA(SqlKind.LIKE)) {
      return "#0 " + call.op.getName() + " #1 ESCAPE " + (from.size() == 2 ? "''" : "#2");
    } else if (call.op instanceof SqlPosixRegexOperator regex) {
      return "#0 "
          + (regex.isNegated() ? "!" : "")
          + (regex.isCaseSensitive() ? "~" : "~*")
          + " #1";
    } else if (call.isA(SqlKind.POSITION) && from.size() == 2) {
      return "strpos(#1, #0)";
    } else if (call.isA(SqlKind.EXTRACT) && SqlTypeUtil.isDatetime(from.get(1))) {
      TimeUnitRange field =
          requireNonNull(((RexLiteral) call.operands.get(0)).getValueAs(TimeUnitRange.class));
      isKnown &= FIELDS.containsKey(field) || SAME_FIELDS.contains(field);
      return FIELDS.getOrDefault(field, "extract(%s FROM #1)::bigint".formatted(field));
    } else if (call.isA(SqlKind.FLOOR) || call.isA(SqlKind.CEIL)) {
      return SqlTypeUtil.isIntType(type) ? "#0" : call.op.getName() + "(#0)";
    } else if (call.op.equals(SqlStdOperatorTable.ROUND)
        || call.op.equals(SqlStdOperatorTable.TRUNCATE)) {
      return "%s(#0::numeric%s)%s"
          .formatted(
              call.op.equals(SqlStdOperatorTable.ROUND) ? "round" : "trunc",
              from.size() == 2 ? ", #1::integer" : "",
              SqlTypeUtil.isDecimal(type)
                  ? ""
                  : SqlTypeUtil.isIntType(type) ? "::bigint" : "::float8");
    }
    isKnown &= call.isA(SAME_KINDS) || SAME.contains(call.op) || call.op instanceof SqlTemplate;
    return null;
  }

  /** Calcite cuts the digits that do not fit, and prints doubles and truth values its own way. */
  private @Nullable String cast(RelDataType from, RelDataType to, int operands) {
    boolean hasFraction =
        SqlTypeUtil.isApproximateNumeric(from)
            || (SqlTypeUtil.isDecimal(from) && from.getScale() > Math.max(0, to.getScale()));
    isKnown &=
        operands == 1
            && SqlTypeUtil.isAtomic(to)
            && (!SqlTypeUtil.isCharacter(to)
                || SqlTypeUtil.isCharacter(from)
                || SqlTypeUtil.isIntType(from)
                || from.getSqlTypeName() == SqlTypeName.DATE);
    if (SqlTypeUtil.equalSansNullability(from, to)) {
      return "#0";
    } else if (hasFraction && SqlTypeUtil.isIntType(to)) {
      return "trunc(#0)::"
          + (to.getSqlTypeName() == SqlTypeName.TINYINT
              ? SqlTypeName.SMALLINT
              : to.getSqlTypeName());
    } else if (SqlTypeUtil.isDecimal(to) && to.getScale() > 38) {
      return "#0::numeric";
    } else if (hasFraction && SqlTypeUtil.isDecimal(to)) {
      return "trunc(#0::numeric, %2$d)::numeric(%1$d, %2$d)"
          .formatted(to.getPrecision(), to.getScale());
    }
    return to.getSqlTypeName() == SqlTypeName.TIMESTAMP
        ? (to.getPrecision() == 0 ? "date_trunc('second', #0::timestamp)" : "#0::timestamp")
        : null;
  }
}
