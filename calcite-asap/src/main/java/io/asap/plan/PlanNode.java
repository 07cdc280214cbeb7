package io.asap.plan;

import com.google.common.collect.ImmutableList;
import io.asap.rel.ResultKind;
import io.asap.time.Span;
import io.asap.trait.Lifetime;
import io.asap.trait.Traits;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/**
 * One operator of a plan.
 *
 * @param rel the operator, whose inputs are the operators of {@code inputs}
 * @param retainedMillis how far before the newest evaluation its readers reach, if it is a chain or
 *     a query-time scan of an event table; {@link Span#FOREVER} if there is no limit
 * @param queries the names of the queries that it serves
 * @param cost its share of the plan's cost
 * @param bytes the memory that it is predicted to hold
 */
@API(status = API.Status.STABLE)
public record PlanNode(
    int id,
    RelNode rel,
    List<Integer> inputs,
    @API(status = API.Status.INTERNAL) long retainedMillis,
    List<String> queries,
    double cost,
    double bytes) {
  @API(status = API.Status.INTERNAL)
  public PlanNode {
    inputs = ImmutableList.copyOf(inputs);
    queries = ImmutableList.copyOf(queries);
  }

  @API(status = API.Status.INTERNAL)
  public Traits traits() {
    return Traits.of(rel);
  }

  @API(status = API.Status.INTERNAL)
  public ResultKind kind() {
    return ResultKind.of(rel);
  }

  /** Returns whether it holds rows, windows or results from one evaluation to the next. */
  @API(status = API.Status.INTERNAL)
  public boolean isKept() {
    return retainedMillis > 0 || traits().lifetime() == Lifetime.ACROSS_EVALUATIONS;
  }
}
