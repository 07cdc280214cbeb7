package io.asap.runtime.operator;

import io.asap.runtime.batch.Batch;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import io.asap.runtime.storage.TableSource;
import io.asap.time.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** The scheduled operators over rows that are a few lines each. */
public final class RowOperators {
  private RowOperators() {}

  /** Returns whether some rows have a label set, and so stand for series. */
  public static boolean hasLabels(RelDataType rowType) {
    return rowType.getFieldList().stream().anyMatch(field -> SqlTypeUtil.isMap(field.getType()));
  }

  public static RowOperator timeRange(Slice slice, TableSource table) {
    RowOperator oneStep =
        (context, sink) ->
            table.read(slice.resolve(context.evaluationTime()), slice.isEdge(), context, sink);
    return oneStep.stepwise();
  }

  public static RowOperator values(Values rel, ExpressionCompiler compiler) {
    List<Expression[]> tuples =
        rel.getTuples().stream().map(tuple -> widened(tuple, rel, compiler)).toList();
    int width = rel.getRowType().getFieldCount();
    return (context, sink) -> {
      Object[][] rows = new Object[tuples.size()][];
      Arrays.setAll(rows, i -> Expression.evaluateAll(tuples.get(i), new Object[0], context));
      int steps = context.steps().count();
      sink.accept(
          steps == 1
              ? Batch.plain(rows, rows.length)
              : Batch.columnar(rows, rows.length, steps, new Object[width], null));
    };
  }

  /** Series come as one batch, so that the operators above can remember their work on it. */
  public static RowOperator unionAll(
      Union rel, List<RowOperator> inputs, ExpressionCompiler compiler) {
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
            RowOperator.ofRows(
                (context, rows) ->
                    input.read(
                        context,
                        batch ->
                            batch.forEachRow(
                                0,
                                row -> rows.accept(Expression.evaluateAll(casts, row, context))))));
      }
    }
    RowOperator all =
        (context, sink) ->
            parts.forEach(part -> part.read(context, batch -> sink.accept(batch.shifted(0))));
    return hasLabels(rel.getRowType()) ? (context, sink) -> sink.accept(all.collect(context)) : all;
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
  public static RowOperator scan(ScannableTable table) {
    return RowOperator.ofRows(
        (context, sink) -> {
          try (Enumerator<Object[]> rows = table.scan(context).enumerator()) {
            while (rows.moveNext()) {
              sink.accept(rows.current().clone());
            }
          }
        });
  }
}
