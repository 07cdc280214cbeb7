package io.asap.plan;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import io.asap.memo.MemoCall;
import java.util.List;
import org.apache.calcite.plan.RelOptRule;
import org.apiguardian.api.API;

/**
 * The rules that fill the memo, in passes. The rules of a pass see what earlier passes added, and
 * get a {@link MemoCall}.
 *
 * @param logical Pass 1 and Pass 2
 * @param physical Stage 2
 */
@API(status = API.Status.STABLE)
public record Rules(
    @API(status = API.Status.INTERNAL) List<List<RelOptRule>> logical,
    @API(status = API.Status.INTERNAL) List<RelOptRule> physical) {
  @API(status = API.Status.INTERNAL)
  public Rules {
    logical =
        logical.stream().<List<RelOptRule>>map(ImmutableList::copyOf).collect(toImmutableList());
    physical = ImmutableList.copyOf(physical);
  }
}
