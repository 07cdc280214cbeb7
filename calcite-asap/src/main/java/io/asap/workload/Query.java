package io.asap.workload;

import com.google.common.collect.ImmutableSet;
import io.asap.accuracy.Target;
import io.asap.time.Schedule;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apiguardian.api.API;

/**
 * One query of a workload.
 *
 * @param text the query as its author wrote it, for reports
 * @param rel its logical algebra, from any cluster; {@code CURRENT_TIMESTAMP} is the evaluation
 *     time, and the field names are the answer's column names
 * @param varying conditions on the rows of event tables that stand for whichever an asker chooses,
 *     such as a dashboard's filters. These are its parameters: the plan keeps nothing that depends
 *     on them.
 */
@API(status = API.Status.STABLE)
public record Query(
    String name,
    String text,
    RelNode rel,
    Schedule schedule,
    Target target,
    @API(status = API.Status.INTERNAL) Set<RexNode> varying) {
  @API(status = API.Status.INTERNAL)
  public Query {
    varying = ImmutableSet.copyOf(varying);
  }

  /** Creates a query that is always asked as it stands. */
  public Query(String name, String text, RelNode rel, Schedule schedule, Target target) {
    this(name, text, rel, schedule, target, Set.of());
  }
}
