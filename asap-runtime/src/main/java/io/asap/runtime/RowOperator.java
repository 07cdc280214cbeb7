package io.asap.runtime;

import java.util.ArrayList;
import java.util.List;

/** A scheduled operator that yields rows. */
@FunctionalInterface
interface RowOperator {
  /** Hands the rows of an evaluation to a sink, which must not itself read an operator. */
  void read(Evaluation evaluation, RowSink sink);

  default List<Object[]> rows(Evaluation evaluation) {
    List<Object[]> rows = new ArrayList<>();
    long limit = evaluation.maxRows();
    read(
        evaluation,
        row -> {
          Evaluation.checkRoom(rows.size(), limit);
          rows.add(row);
        });
    return rows;
  }
}
