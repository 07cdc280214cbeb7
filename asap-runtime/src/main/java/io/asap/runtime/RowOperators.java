package io.asap.runtime;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Sets;
import io.asap.function.EvaluationException;
import io.asap.rel.Subquery;
import io.asap.rel.UniqueCheck;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import io.asap.time.Grid;
import io.asap.time.Interval;
import io.asap.time.Slice;
import io.asap.time.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** The scheduled operators over rows that are a few lines each. */
final class RowOperators {
  private RowOperators() {}

  static RowOperator timeRange(Slice slice, EventStream input) {
    Source source = input.source();
    checkArgument(source.isPulled(), "a time range reads a query-time stream");
    return (evaluation, sink) -> {
      Interval interval = slice.resolve(evaluation.time());
      source.checkRawHeld(interval);
      evaluation.trace().read(interval.start(), interval.end());
      if (!interval.isEmpty()) {
        source.read(interval, input.view(StreamSink.into(sink), evaluation));
      }
    };
  }

  static RowOperator subquery(Subquery rel, RowOperator input) {
    Grid steps = new Grid(rel.stepMillis(), 0);
    checkArgument(rel.span().rangeMillis() < Span.FOREVER / 2, "a subquery needs a bounded range");
    return (evaluation, sink) -> {
      Interval interval = rel.span().resolve(evaluation.time());
      for (long time = steps.ceiling(interval.start() + 1);
          time <= interval.end();
          time += rel.stepMillis()) {
        if (Thread.currentThread().isInterrupted()) {
          throw new CancellationException("the subquery was interrupted");
        }
        Long stamp = time;
        input.read(
            evaluation.at(time),
            row -> {
              Object[] stamped = Arrays.copyOf(row, row.length + 1);
              stamped[row.length] = stamp;
              sink.row(stamped);
            });
      }
    };
  }

  static RowOperator uniqueCheck(UniqueCheck rel, RowOperator input) {
    int[] keys = rel.keys().toArray();
    return (evaluation, sink) -> {
      List<Object[]> rows = input.rows(evaluation);
      Set<@Nullable Object> seen = Sets.newHashSetWithExpectedSize(rows.size());
      for (Object[] row : rows) {
        Object key = KeyIndex.identity(row, keys);
        if (!seen.add(key)) {
          throw new EvaluationException(rel.message() + (keys.length == 0 ? "" : " " + key));
        }
        sink.row(row);
      }
    };
  }

  static RowOperator values(Values rel, ExpressionCompiler compiler) {
    List<Expression[]> tuples =
        rel.getTuples().stream().map(tuple -> widened(tuple, rel, compiler)).toList();
    return (evaluation, sink) -> {
      for (Expression[] tuple : tuples) {
        sink.row(Expression.evaluateAll(tuple, new Object[0], evaluation));
      }
    };
  }

  static RowOperator unionAll(Union rel, List<RowOperator> inputs, ExpressionCompiler compiler) {
    List<RowOperator> parts = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      RowOperator input = inputs.get(i);
      RelDataType rowType = rel.getInput(i).getRowType();
      if (typeNames(rowType).equals(typeNames(rel.getRowType()))) {
        parts.add(input);
      } else {
        Expression[] casts =
            widened(rel.getCluster().getRexBuilder().identityProjects(rowType), rel, compiler);
        parts.add(
            (evaluation, sink) ->
                input.read(
                    evaluation, row -> sink.row(Expression.evaluateAll(casts, row, evaluation))));
      }
    }
    return (evaluation, sink) -> parts.forEach(part -> part.read(evaluation, sink));
  }

  private static List<SqlTypeName> typeNames(RelDataType rowType) {
    return rowType.getFieldList().stream().map(field -> field.getType().getSqlTypeName()).toList();
  }

  /** Compiles one expression for each column of an operator, to that column's type. */
  private static Expression[] widened(
      List<? extends RexNode> expressions, RelNode rel, ExpressionCompiler compiler) {
    List<RelDataTypeField> columns = rel.getRowType().getFieldList();
    Expression[] compiled = new Expression[columns.size()];
    Arrays.setAll(compiled, i -> compiler.compile(expressions.get(i), columns.get(i).getType()));
    return compiled;
  }

  /** Reads a table that needs no generated code, and so no schema in the data context. */
  static RowOperator scan(ScannableTable table) {
    return (evaluation, sink) -> {
      try (Enumerator<Object[]> rows = table.scan(evaluation).enumerator()) {
        while (rows.moveNext()) {
          sink.row(rows.current().clone());
        }
      }
    };
  }
}
