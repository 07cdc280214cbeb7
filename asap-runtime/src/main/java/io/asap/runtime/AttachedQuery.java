package io.asap.runtime;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.plan.Plan;
import org.apache.calcite.DataContext;

/**
 * A query that reads the chains and raw rows of a runtime whose plan it is no part of. It holds
 * nothing between evaluations and adds no work to ingestion, so it needs no closing.
 */
public final class AttachedQuery {
  /**
   * A variable of the data context: a Long, the most rows that an operator may collect. The states
   * that it builds from rows may take about as much memory as that many rows.
   */
  public static final String MAX_ROWS = "asap.maxRows";

  private final Session session;
  private final RowOperator root;

  AttachedQuery(Plan plan, Dataflow host, DataContext data) {
    checkArgument(plan.queries().size() == 1, "an attached plan answers one query");
    this.session = new Session(data);
    this.root =
        new Dataflow(plan, session, host, Substitutes.NONE).rows(plan.queries().get(0).node());
  }

  /**
   * Answers the query at a time, under the same exclusion as any other use of the runtime.
   *
   * @throws UnavailableException if it needs rows that the runtime does not hold
   */
  public Answer evaluate(long time) {
    Times.check(time);
    try {
      return session.answer(root, time, trace -> {});
    } finally {
      session.endUnlessAt(Times.NEVER);
    }
  }
}
