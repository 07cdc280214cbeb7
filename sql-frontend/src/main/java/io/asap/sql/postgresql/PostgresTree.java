package io.asap.sql.postgresql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.asap.function.EvaluationException;
import io.asap.sql.macro.IntervalText;
import io.asap.sql.macro.SourcePositions;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Gives a parsed statement PostgreSQL's operators, functions and names of columns. */
final class PostgresTree extends SqlShuttle {
  private static final Set<String> POSTFIX = Set.of("::", "at time zone", "->", "->>");

  @Override
  public @Nullable SqlNode visit(SqlIdentifier id) {
    return id.isSimple()
            && !id.isComponentQuoted(0)
            && id.getSimple().equalsIgnoreCase("current_timestamp")
        ? PostgresFunctions.call("now", null, id.getParserPosition(), List.of())
        : id;
  }

  /** A number with an exponent is a numeric, like any other with a point. */
  @Override
  public @Nullable SqlNode visit(SqlLiteral literal) {
    if (literal instanceof SqlNumericLiteral number && !number.isExact()) {
      BigDecimal value = number.getValueAs(BigDecimal.class);
      if (Math.abs(value.scale()) < 30) {
        String digits =
            value
                .abs()
                .setScale(Math.max(1, value.scale()), RoundingMode.UNNECESSARY)
                .toPlainString();
        SqlNumericLiteral exact =
            SqlLiteral.createExactNumeric(digits, literal.getParserPosition());
        return value.signum() < 0
            ? SqlLiteral.createNegative(exact, literal.getParserPosition())
            : exact;
      }
    }
    return literal;
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    if (call instanceof SqlSelect select) {
      SqlNodeList items = select.getSelectList();
      for (int i = 0; i < items.size(); i++) {
        items.set(i, named(items.get(i)));
      }
    }
    SqlCall plain = withoutSubscript(call);
    if (plain.getOperator().getName().equals("cast") && plain.operandCount() == 2) {
      return cast(plain);
    } else if (plain.isA(EnumSet.of(SqlKind.PLUS, SqlKind.MINUS)) && plain.operandCount() == 2) {
      Optional<IntervalText> mixed = interval(plain.operand(1)).filter(IntervalText::isMixed);
      if (mixed.isPresent()) {
        SqlParserPos pos = plain.getParserPosition();
        SqlNode months =
            plain
                .getOperator()
                .createCall(
                    pos,
                    plain.operand(0),
                    new IntervalText(mixed.get().months(), 0).toLiteral(pos));
        return visit(
            plain
                .getOperator()
                .createCall(pos, months, new IntervalText(0, mixed.get().millis()).toLiteral(pos)));
      }
    }
    return PostgresAggregates.typed(rewrite(plain));
  }

  /** Rewrites a call, but leaves the type of an aggregate to what stands around its clauses. */
  private SqlNode rewrite(SqlCall call) {
    SqlParserPos pos = call.getParserPosition();
    List<SqlNode> operands = new ArrayList<>(call.getOperandList());
    if (PostgresAggregates.isClause(call) && operands.get(0) instanceof SqlCall aggregate) {
      return call.getOperator()
          .createCall(
              pos,
              Lists.asList(
                  rewrite(aggregate),
                  Util.skip(operands).stream().map(this::visited).toArray(SqlNode[]::new)));
    } else if (call.getOperator() instanceof SqlQuantifyOperator any
        && operands.get(1) instanceof SqlNodeList list
        && list.size() == 1
        && list.get(0).getKind() == SqlKind.ARRAY_VALUE_CONSTRUCTOR
        && any.comparisonKind == (any.kind == SqlKind.SOME ? SqlKind.EQUALS : SqlKind.NOT_EQUALS)) {
      return rewrite(
          (any.kind == SqlKind.SOME ? SqlStdOperatorTable.IN : SqlStdOperatorTable.NOT_IN)
              .createCall(
                  pos,
                  operands.get(0),
                  new SqlNodeList(((SqlCall) list.get(0)).getOperandList(), pos)));
    } else if (call.isA(EnumSet.of(SqlKind.PRECEDING, SqlKind.FOLLOWING))
        && operands.get(0) instanceof SqlCharStringLiteral text) {
      return call.getOperator().createCall(pos, literal(text));
    }
    SqlCall done = (SqlCall) requireNonNull(super.visit(call));
    String name = done.getOperator().getName().toLowerCase(Locale.ROOT);
    if (PostgresFunctions.has(name)) {
      return PostgresFunctions.call(name, done.getFunctionQuantifier(), pos, done.getOperandList());
    } else if (done.getOperator() instanceof SqlFunction function
        && !PostgresFunctions.isStandard(name)
        && (!(function instanceof SqlUnresolvedFunction) || PostgresFunctions.isCalcites(name))) {
      throw SourcePositions.at(
          pos, "the function %s is not supported in the postgresql dialect".formatted(name));
    }
    return PostgresOperators.of(done)
        .map(macro -> macro.createCall(pos, done.getOperandList()))
        .orElse(done);
  }

  private SqlNode visited(SqlNode node) {
    return requireNonNull(node.accept(this));
  }

  /** Undoes the respelling of a postfix operator. */
  private static SqlCall withoutSubscript(SqlCall call) {
    if (call.getKind() == SqlKind.ITEM
        && call.operand(1) instanceof SqlCall postfix
        && POSTFIX.contains(postfix.getOperator().getName())) {
      String name = postfix.getOperator().getName();
      SqlParserPos pos = call.getParserPosition();
      return new SqlUnresolvedFunction(
              new SqlIdentifier(name.equals("::") ? "cast" : name, pos),
              null,
              null,
              null,
              null,
              SqlFunctionCategory.SYSTEM)
          .createCall(pos, call.operand(0), postfix.operand(0));
    }
    return call;
  }

  /** An interval must be a literal by now, as the validator asks for one in a frame. */
  private SqlNode cast(SqlCall call) {
    return interval(call).isPresent()
        ? literal(call.operand(0))
        : PostgresCasts.call(
            visited(call.operand(0)), textOf(call.operand(1)), call.getParserPosition());
  }

  private static Optional<IntervalText> interval(SqlNode node) {
    return node instanceof SqlCall call
            && withoutSubscript(call).getOperator().getName().equals("cast")
            && withoutSubscript(call).operandCount() == 2
            && textOf(withoutSubscript(call).operand(1)).equals("interval")
            && call.operand(0) instanceof SqlCharStringLiteral text
        ? Optional.of(read(text, interval -> interval))
        : Optional.empty();
  }

  private static SqlLiteral literal(SqlCharStringLiteral text) {
    return read(text, interval -> interval.toLiteral(text.getParserPosition()));
  }

  private static <T> T read(SqlCharStringLiteral text, Function<IntervalText, T> use) {
    try {
      return use.apply(IntervalText.parse(textOf(text)));
    } catch (EvaluationException e) {
      throw SourcePositions.at(text.getParserPosition(), String.valueOf(e.getMessage()));
    }
  }

  private static String textOf(SqlNode node) {
    return node instanceof SqlCharStringLiteral text
        ? text.getValueAs(String.class)
        : node.toString();
  }

  private static SqlNode named(SqlNode item) {
    if (item.getKind() == SqlKind.AS
        || (item instanceof SqlIdentifier id
            && !id.toString().equalsIgnoreCase("current_timestamp"))) {
      return item;
    }
    SqlParserPos pos = item.getParserPosition();
    return SqlStdOperatorTable.AS.createCall(
        pos, item, new SqlIdentifier(nameOf(item).orElse("?column?"), pos));
  }

  /** Returns the name that PostgreSQL gives a column without one. */
  private static Optional<String> nameOf(SqlNode item) {
    if (!(item instanceof SqlCall written)) {
      return item instanceof SqlIdentifier id ? Optional.of(Util.last(id.names)) : Optional.empty();
    }
    SqlCall call = withoutSubscript(written);
    if (call instanceof SqlSelect subquery) {
      return nameOf(subquery.getSelectList().get(0));
    } else if (call instanceof SqlOrderBy sorted) {
      return nameOf(sorted.query);
    } else if (call.getKind() == SqlKind.AS) {
      return nameOf(call.operand(1));
    }
    String name = call.getOperator().getName().toLowerCase(Locale.ROOT);
    if (name.equals("cast") && call.operandCount() == 2) {
      return nameOf(call.operand(0))
          .or(() -> Optional.of(PostgresCasts.internalName(textOf(call.operand(1)))));
    } else if (PostgresAggregates.isClause(call)) {
      return nameOf(call.operand(0));
    }
    return Optional.of(name.equals("at time zone") ? "timezone" : name)
        .filter(
            any ->
                call.isA(EnumSet.of(SqlKind.CASE, SqlKind.EXISTS))
                    || (call.getOperator() instanceof SqlFunction && !name.startsWith("->")));
  }
}
