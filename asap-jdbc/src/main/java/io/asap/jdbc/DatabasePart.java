package io.asap.jdbc;

import io.asap.database.PushedQuery;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.rel.RelNode;

/**
 * Operators that PostgreSQL runs, as one statement. It gets the execution's clock and parameters as
 * literals.
 */
record DatabasePart(PushedQuery database, RelNode rel) implements Fragment {
  @Override
  public Enumerable<Object[]> rows(DataContext data, Execution execution) {
    execution.answeredFrom(AnswerSource.CALCITE);
    return database.rows(filled(data), data);
  }

  @Override
  public String explain(DataContext data, Execution execution) {
    return "Database\n" + database.sql(filled(data)).indent(2);
  }

  private RelNode filled(DataContext data) {
    return Substitution.ofClock(
        Substitution.ofParameters(rel, data),
        DataContext.Variable.CURRENT_TIMESTAMP.<Long>get(data));
  }
}
