package io.asap.jdbc;

import io.asap.database.PushedQuery;
import io.asap.export.sql.DeployedRollUps;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.rel.RelNode;

/**
 * Operators that PostgreSQL runs, as one statement. It gets the execution's clock and parameters as
 * literals, and reads the roll-up tables that the database has.
 */
record DatabasePart(PushedQuery database, RelNode rel) implements Fragment {
  @Override
  public Enumerable<Object[]> rows(DataContext data, Execution execution) {
    execution.answeredFrom(AnswerSource.CALCITE);
    return database.rows(sql(data), rel, data);
  }

  @Override
  public String explain(DataContext data, Execution execution) {
    return "Database\n" + sql(data).indent(2);
  }

  private String sql(DataContext data) {
    return DeployedRollUps.rewrite(rel, database.source(), query -> filled(query, data))
        .orElseGet(() -> database.sql(filled(rel, data)));
  }

  private static RelNode filled(RelNode query, DataContext data) {
    return Substitution.ofClock(
        Substitution.ofParameters(query, data),
        DataContext.Variable.CURRENT_TIMESTAMP.<Long>get(data));
  }
}
