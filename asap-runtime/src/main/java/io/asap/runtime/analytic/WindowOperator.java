package io.asap.runtime.analytic;

import com.google.common.collect.Lists;
import io.asap.runtime.batch.KeyIndex;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.expression.Expression;
import io.asap.runtime.expression.ExpressionCompiler;
import io.asap.runtime.operator.RowOperator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindow;
import org.jspecify.annotations.Nullable;

/** A projection with window functions. It yields its rows in the order of its last window. */
public final class WindowOperator {
  private final RowOperator input;
  private final int width;
  private final List<Window> windows;
  private final Expression[] projects;

  /** A call, whose values become a column after the input's. */
  private record Call(int column, WindowCall function) {}

  /** The calls that share a partitioning and an order. */
  private record Window(
      List<Expression> partition,
      List<Expression> order,
      List<RelFieldCollation> collations,
      List<Call> calls) {}

  private WindowOperator(
      RowOperator input, int width, List<Window> windows, Expression[] projects) {
    this.input = input;
    this.width = width;
    this.windows = windows;
    this.projects = projects;
  }

  /** Returns the operator, or nothing if an aggregate in it needs Calcite's code. */
  public static Optional<RowOperator> of(
      Project rel, RowOperator input, ExpressionCompiler compiler) {
    int first = rel.getInput().getRowType().getFieldCount();
    List<RexOver> overs = new ArrayList<>();
    List<RexNode> projects =
        new RexShuttle() {
          @Override
          public RexNode visitOver(RexOver over) {
            if (!overs.contains(over)) {
              overs.add(over);
            }
            return new RexInputRef(first + overs.indexOf(over), over.getType());
          }
        }.visitList(rel.getProjects());
    Map<List<Object>, Window> windows = new LinkedHashMap<>();
    for (RexOver over : overs) {
      Optional<WindowCall> function = WindowCalls.of(over, compiler);
      if (function.isEmpty()) {
        return Optional.empty();
      }
      RexWindow window = over.getWindow();
      windows
          .computeIfAbsent(
              List.of(window.partitionKeys, window.orderKeys), absent -> compile(window, compiler))
          .calls
          .add(new Call(first + overs.indexOf(over), function.get()));
    }
    return Optional.of(
        RowOperator.ofRows(
            new WindowOperator(
                    input,
                    first + overs.size(),
                    List.copyOf(windows.values()),
                    compiler.compile(projects))
                ::read));
  }

  private static Window compile(RexWindow window, ExpressionCompiler compiler) {
    return new Window(
        List.of(compiler.compile(window.partitionKeys)),
        List.of(compiler.compile(Lists.transform(window.orderKeys, RexFieldCollation::getKey))),
        window.orderKeys.stream()
            .map(key -> new RelFieldCollation(0, key.getDirection(), key.getNullDirection()))
            .toList(),
        new ArrayList<>());
  }

  private void read(ExecutionContext context, Consumer<Object[]> sink) {
    List<Object[]> rows = new ArrayList<>(input.rows(context));
    rows.replaceAll(row -> Arrays.copyOf(row, width));
    for (Window window : windows) {
      List<Object[]> ordered = new ArrayList<>(rows.size());
      for (List<Object[]> members : partitions(rows, window, context)) {
        Partition partition =
            new Partition(
                members, window.order.toArray(Expression[]::new), window.collations, context);
        for (Call call : window.calls) {
          context.checkAlive();
          IntFunction<@Nullable Object> values = call.function.over(partition, context);
          for (int position = 0; position < partition.size(); position++) {
            partition.row(position)[call.column] = values.apply(position);
          }
        }
        IntStream.range(0, partition.size()).mapToObj(partition::row).forEach(ordered::add);
      }
      rows = ordered;
    }
    rows.forEach(row -> sink.accept(Expression.evaluateAll(projects, row, context)));
  }

  private static Collection<List<Object[]>> partitions(
      List<Object[]> rows, Window window, ExecutionContext context) {
    Expression[] keys = window.partition.toArray(Expression[]::new);
    int[] all = IntStream.range(0, keys.length).toArray();
    Map<@Nullable Object, List<Object[]>> partitions = new LinkedHashMap<>();
    for (Object[] row : rows) {
      partitions
          .computeIfAbsent(
              KeyIndex.identity(Expression.evaluateAll(keys, row, context), all),
              key -> new ArrayList<>())
          .add(row);
    }
    return partitions.values();
  }
}
