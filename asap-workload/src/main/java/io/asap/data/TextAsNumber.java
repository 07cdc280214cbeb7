package io.asap.data;

import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import io.asap.workload.InputException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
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

/** Finds where a query takes a file's column of text for numbers, and the cell that is none. */
public final class TextAsNumber {
  private static final Set<SqlKind> NEUTRAL = Set.of(SqlKind.IS_NULL, SqlKind.IS_NOT_NULL);

  private final Set<NonNumbers> cast = new LinkedHashSet<>();
  private final Set<NonNumbers> ordered = new LinkedHashSet<>();
  private final Set<NonNumbers> asText = new HashSet<>();

  public TextAsNumber(RelNode query) {
    visit(query);
  }

  /**
   * Refuses a query that computes with, or orders by, a column of numbers that one odd cell has
   * made text. A sum would fail halfway, and the greatest value would be the last in the alphabet.
   * A query that also tests the column as text knows of the cell, and passes.
   */
  public void check() {
    for (NonNumbers column : Sets.difference(Sets.union(cast, ordered), asText)) {
      if (column.odd() != null) {
        throw new InputException(
            column.odd()
                + ", but the query needs numbers; correct or empty the cell, or declare the column"
                + " as varchar in 'columns' if it is text");
      }
    }
  }

  /**
   * Explains a failure to read text as a number. Any other column of text is not refused up front,
   * since a condition may leave only its numbers.
   */
  public Optional<String> explain(Throwable failure) {
    List<String> cells = cast.stream().map(NonNumbers::first).filter(Objects::nonNull).toList();
    return cells.isEmpty() || !(Throwables.getRootCause(failure) instanceof NumberFormatException)
        ? Optional.empty()
        : Optional.of(
            String.join(", and ", cells)
                + ", but the query needs numbers; correct or empty such cells, or filter them out");
  }

  private void visit(RelNode rel) {
    rel.getInputs().forEach(this::visit);
    if (rel instanceof Sort sort) {
      sort.getCollation().getKeys().forEach(key -> note(rel, key, ordered));
    } else if (rel instanceof Aggregate aggregate) {
      aggregate.getAggCallList().stream()
          .filter(call -> Set.of(SqlKind.MIN, SqlKind.MAX).contains(call.getAggregation().kind))
          .forEach(call -> note(rel, call.getArgList().get(0), ordered));
    }
    rel.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            boolean toNumber = call.isA(SqlKind.CAST) && SqlTypeUtil.isNumeric(call.getType());
            for (RexNode operand : call.getOperands()) {
              if (operand instanceof RexInputRef ref && !call.isA(NEUTRAL)) {
                note(rel, ref.getIndex(), toNumber ? cast : asText);
              }
            }
            return super.visitCall(call);
          }
        });
  }

  private static void note(RelNode reader, int field, Set<NonNumbers> uses) {
    nonNumbersOf(reader.getInputs(), field).ifPresent(uses::add);
  }

  /** Follows a field of some inputs, which lie side by side, down to a stored table's column. */
  private static Optional<NonNumbers> nonNumbersOf(List<RelNode> inputs, int field) {
    if (inputs.isEmpty()) {
      return Optional.empty();
    }
    RelNode rel = inputs.get(0);
    int width = rel.getRowType().getFieldCount();
    if (field >= width) {
      return nonNumbersOf(inputs.subList(1, inputs.size()), field - width);
    } else if (rel instanceof TableScan scan) {
      String column = scan.getRowType().getFieldNames().get(field);
      return scan.getTable()
          .maybeUnwrap(StoredTable.class)
          .flatMap(table -> table.nonNumbers(column));
    } else if (rel instanceof Project project) {
      return project.getProjects().get(field) instanceof RexInputRef ref
          ? nonNumbersOf(rel.getInputs(), ref.getIndex())
          : Optional.empty();
    } else if (rel instanceof Aggregate) {
      return Optional.empty();
    }
    return nonNumbersOf(rel.getInputs(), field);
  }
}
