package io.asap.data;

import io.asap.workload.InputException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Refuses a query that computes with, or orders by, a column of numbers that one odd cell has made
 * text. A sum would fail halfway, and the greatest value would be the last in the alphabet. A query
 * that also tests the column as text knows of the cell, and passes.
 */
public final class TextAsNumber {
  private static final Set<SqlKind> NEUTRAL = Set.of(SqlKind.IS_NULL, SqlKind.IS_NOT_NULL);

  /** The columns that are used so, each as the words that name its odd cell. */
  private final Set<String> asNumber = new LinkedHashSet<>();

  private final Set<String> asText = new HashSet<>();

  private TextAsNumber() {}

  public static void check(RelNode query) {
    TextAsNumber uses = new TextAsNumber();
    uses.visit(query);
    uses.asNumber.removeAll(uses.asText);
    if (!uses.asNumber.isEmpty()) {
      throw new InputException(
          uses.asNumber.iterator().next()
              + ", but the query needs numbers; correct or empty the cell, or declare the column"
              + " as varchar in 'columns' if it is text");
    }
  }

  private void visit(RelNode rel) {
    rel.getInputs().forEach(this::visit);
    if (rel instanceof Sort sort) {
      sort.getCollation().getKeys().forEach(key -> note(rel, key, asNumber));
    } else if (rel instanceof Aggregate aggregate) {
      aggregate.getAggCallList().stream()
          .filter(call -> Set.of(SqlKind.MIN, SqlKind.MAX).contains(call.getAggregation().kind))
          .forEach(call -> note(rel, call.getArgList().get(0), asNumber));
    }
    rel.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            boolean toNumber = call.isA(SqlKind.CAST) && SqlTypeUtil.isNumeric(call.getType());
            for (RexNode operand : call.getOperands()) {
              if (operand instanceof RexInputRef ref && !call.isA(NEUTRAL)) {
                note(rel, ref.getIndex(), toNumber ? asNumber : asText);
              }
            }
            return super.visitCall(call);
          }
        });
  }

  private static void note(RelNode reader, int field, Set<String> uses) {
    oddCellOf(reader.getInputs(), field).ifPresent(uses::add);
  }

  /** Follows a field of some inputs, which lie side by side, down to a stored table's column. */
  private static Optional<String> oddCellOf(List<RelNode> inputs, int field) {
    if (inputs.isEmpty()) {
      return Optional.empty();
    }
    RelNode rel = inputs.get(0);
    int width = rel.getRowType().getFieldCount();
    if (field >= width) {
      return oddCellOf(inputs.subList(1, inputs.size()), field - width);
    } else if (rel instanceof TableScan scan) {
      String column = scan.getRowType().getFieldNames().get(field);
      return scan.getTable().maybeUnwrap(StoredTable.class).flatMap(table -> table.oddCell(column));
    } else if (rel instanceof Project project) {
      return project.getProjects().get(field) instanceof RexInputRef ref
          ? oddCellOf(rel.getInputs(), ref.getIndex())
          : Optional.empty();
    } else if (rel instanceof Aggregate) {
      return Optional.empty();
    }
    return oddCellOf(rel.getInputs(), field);
  }
}
