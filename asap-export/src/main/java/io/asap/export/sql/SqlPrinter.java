package io.asap.export.sql;

import static java.util.Objects.requireNonNull;

import io.asap.function.Statistic;
import io.asap.function.StatisticFunction;
import io.asap.function.TimeBuckets;
import io.asap.normalize.Clock;
import io.asap.normalize.Percentile;
import io.asap.normalize.Rewrites;
import io.asap.rollup.HllRows;
import io.asap.sql.WorkloadTypeSystem;
import io.asap.sql.macro.IntervalText;
import io.asap.sql.postgresql.PostgresSql;
import io.asap.sql.postgresql.SelectConverter;
import io.asap.sql.postgresql.SqlTemplate;
import io.asap.workload.InputException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlDialect;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.dialect.PostgresqlSqlDialect;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Writes algebra as a database's SQL, laid out for a reader. It adds to {@link PostgresSql} what
 * only the database itself will compute, such as percentiles, and plainer spellings of times.
 */
final class SqlPrinter {
  private static final SqlDialect DIALECT =
      new PostgresqlSqlDialect(
          PostgresqlSqlDialect.DEFAULT_CONTEXT.withDataTypeSystem(new WorkloadTypeSystem())) {
        @Override
        public void quoteStringLiteral(StringBuilder out, @Nullable String charset, String text) {
          out.append(SqlText.literal(text));
        }
      };

  private static final Set<SqlKind> IN_WINDOWS =
      EnumSet.of(
          SqlKind.SUM,
          SqlKind.SUM0,
          SqlKind.MIN,
          SqlKind.MAX,
          SqlKind.AVG,
          SqlKind.NTILE,
          SqlKind.PERCENT_RANK,
          SqlKind.CUME_DIST,
          SqlKind.FIRST_VALUE,
          SqlKind.LAST_VALUE);

  private final SqlEngine engine;
  private final RexBuilder rex;

  private SqlPrinter(SqlEngine engine, RexBuilder rex) {
    this.engine = engine;
    this.rex = rex;
  }

  /**
   * Returns a query's text.
   *
   * @throws InputException if some part of it cannot be written with the same meaning
   */
  static String print(SqlEngine engine, RelNode query) {
    SqlPrinter printer = new SqlPrinter(engine, query.getCluster().getRexBuilder());
    RelNode respelled =
        PostgresSql.respell(Rewrites.bottomUp(query, printer::operator))
            .orElseThrow(
                () ->
                    new InputException(
                        "it has an operator that ASAP cannot write for " + engine.product()));
    SqlNode statement = new SelectConverter(DIALECT).visitRoot(respelled).asStatement();
    return SqlLayout.of(statement.toSqlString(DIALECT).getSql());
  }

  /** Returns a scan of a table by its name alone. */
  static RelNode named(TableScan scan, List<String> path) {
    return LogicalTableScan.create(
        scan.getCluster(),
        RelOptTableImpl.create(null, scan.getRowType(), path, (Expression) null),
        List.of());
  }

  private RelNode operator(RelNode rel) {
    if (rel instanceof TableScan scan) {
      return named(scan, BaseTable.pathOf(engine, scan));
    } else if (rel instanceof Aggregate aggregate) {
      return aggregate.copy(
          aggregate.getTraitSet(),
          aggregate.getInput(),
          aggregate.getGroupSet(),
          aggregate.getGroupSets(),
          aggregate.getAggCallList().stream().map(this::measure).toList());
    }
    return rel instanceof Sort ? rel : rel.accept(new Spellings(rel instanceof Join));
  }

  private AggregateCall measure(AggregateCall call) {
    if (!(call.getAggregation() instanceof Percentile percentile) || call.isDistinct()) {
      return call;
    }
    String text =
        "percentile_%s(%s) WITHIN GROUP (ORDER BY #0%s)"
            .formatted(
                percentile.quantile().interpolated() ? "cont" : "disc",
                percentile.quantile().fraction(),
                percentile.isMirrored() ? " DESC" : "");
    return AggregateCall.create(
        new SqlTemplate.Aggregator(text),
        false,
        false,
        false,
        List.of(),
        call.getArgList(),
        call.filterArg,
        null,
        RelCollations.EMPTY,
        call.getType(),
        call.getName());
  }

  private final class Spellings extends RexShuttle {
    private final boolean inJoin;

    Spellings(boolean inJoin) {
      this.inJoin = inJoin;
    }

    @Override
    public RexNode visitCall(RexCall call) {
      List<RexNode> operands = call.operands;
      if (call.isA(SqlKind.SAFE_CAST)) {
        return operands.get(0) instanceof RexCall inner && inner.isA(SqlKind.DIVIDE)
            ? quotient(call, inner.operands.get(0), inner.operands.get(1))
            : template(call, "#0", operands);
      } else if (call.op.equals(TimeBuckets.WINDOW_START)
          && operands.get(1) instanceof RexLiteral width
          && operands.get(2) instanceof RexLiteral origin) {
        return template(
            call,
            SqlText.window(engine, "#0::timestamp", millis(width), millis(origin)),
            operands.subList(0, 1));
      } else if (Clock.isClock(call.op)) {
        return template(call, "now()", List.of());
      } else if (call.op.equals(HllRows.FINGERPRINT)) {
        return template(
            call,
            engine == SqlEngine.POSTGRESQL
                ? "hashtextextended(#0::text COLLATE \"C\", 0) & 9223372036854775807"
                : "(md5_number_lower(#0::text) >> 1)::bigint",
            operands);
      } else if (engine == SqlEngine.DUCKDB) {
        return DuckDbSpelling.of(call)
            .map(text -> template(call, text, operands))
            .orElseGet(() -> super.visitCall(call));
      } else if (inJoin && call.isA(SqlKind.IS_NOT_DISTINCT_FROM)) {
        // PostgreSQL can hash on this, and would loop over all pairs for the other.
        return template(call, "ARRAY[#0] = ARRAY[#1]", operands);
      }
      return super.visitCall(call);
    }

    /** Exact numbers are divided with all of the database's digits, as in its own {@code avg}. */
    private RexNode quotient(RexCall call, RexNode dividend, RexNode divisor) {
      RexNode bare = dividend.isA(SqlKind.CAST) ? ((RexCall) dividend).operands.get(0) : dividend;
      return engine == SqlEngine.POSTGRESQL && SqlTypeUtil.isExactNumeric(bare.getType())
          ? template(call, "#0::numeric / #1", List.of(bare, divisor))
          : template(call, "#0 / #1", List.of(dividend, divisor));
    }

    @Override
    public RexNode visitOver(RexOver over) {
      RexNode written = super.visitOver(over);
      return over.isA(SqlKind.SUM0)
          ? rex.makeCall(over.getType(), new SqlTemplate("coalesce(#0, 0)"), List.of(written))
          : written;
    }

    @Override
    public SqlAggFunction visitOverAggFunction(SqlAggFunction function) {
      if (function instanceof StatisticFunction own
          && own.statistic() == Statistic.Outermost.GREATEST) {
        return new SqlTemplate.Aggregator("MAX");
      }
      SqlKind kind = function.getKind() == SqlKind.SUM0 ? SqlKind.SUM : function.getKind();
      return kind.belongsTo(IN_WINDOWS) ? new SqlTemplate.Aggregator(kind.name()) : function;
    }

    @Override
    public RexNode visitLiteral(RexLiteral literal) {
      return SqlTypeUtil.isInterval(literal.getType())
              && !literal.isNull()
              && !IntervalText.isMonths(literal)
          ? template(literal, SqlText.interval(millis(literal)), List.of())
          : literal;
    }

    private RexNode template(RexNode replaced, String text, List<RexNode> operands) {
      return rex.makeCall(replaced.getType(), new SqlTemplate(text), visitList(operands));
    }
  }

  private static long millis(RexLiteral literal) {
    return requireNonNull(literal.getValueAs(Long.class));
  }
}
