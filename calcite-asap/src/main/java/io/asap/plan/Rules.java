package io.asap.plan;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import io.asap.memo.VolcanoMemo;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptRule;
import org.apiguardian.api.API;

/**
 * The rules that fill the memo, in passes. The rules of a pass see what earlier passes added.
 *
 * @param logical Pass 1 and Pass 2
 * @param properties the pass that gives the candidates their sizes and error metrics
 * @param physical Stage 2
 * @param added the user's own
 */
@API(status = API.Status.STABLE)
public record Rules(
    @API(status = API.Status.INTERNAL) List<List<RelOptRule>> logical,
    @API(status = API.Status.INTERNAL) List<RelOptRule> properties,
    @API(status = API.Status.INTERNAL) List<RelOptRule> physical,
    @API(status = API.Status.INTERNAL) List<RelOptRule> added) {

  @API(status = API.Status.INTERNAL)
  public Rules {
    logical =
        logical.stream().<List<RelOptRule>>map(ImmutableList::copyOf).collect(toImmutableList());
    properties = ImmutableList.copyOf(properties);
    physical = ImmutableList.copyOf(physical);
    added = ImmutableList.copyOf(added);
  }

  /**
   * Returns these rules and some more, such as those of {@code CoreRules}. They run before Pass 1
   * until they add nothing, and once more after Pass 2.
   */
  public Rules with(RelOptRule... more) {
    return new Rules(
        logical, properties, physical, Stream.concat(added.stream(), Stream.of(more)).toList());
  }

  /** Runs every pass. */
  @API(status = API.Status.INTERNAL)
  public void fill(VolcanoMemo memo) {
    memo.saturate(added);
    logical.forEach(memo::fire);
    memo.fireUserRules(added);
    memo.fire(properties);
    memo.fire(physical);
  }
}
