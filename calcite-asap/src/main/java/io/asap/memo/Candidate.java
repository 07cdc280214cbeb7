package io.asap.memo;

import io.asap.rel.Operators;
import io.asap.trait.Traits;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/**
 * One operator over input groups, with its properties.
 *
 * @param id its position among the memo's logical candidates, or among its physical ones
 * @param rules the rule that added the operator, then those that set its properties; empty for an
 *     operator of a query
 */
public record Candidate(
    int id, Group group, RelNode rel, Traits traits, List<Group> inputs, List<String> rules) {
  /**
   * Returns whether it is a sketch operator without a size. Only its sized copies can be selected.
   */
  public boolean isAnchor() {
    return !group.admits(traits);
  }

  @Override
  public int hashCode() {
    return rel.getId();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Candidate candidate && rel.equals(candidate.rel);
  }

  /** Returns the operator, its arguments and its properties on one line, without its inputs. */
  @Override
  public String toString() {
    return Operators.describe(rel);
  }
}
