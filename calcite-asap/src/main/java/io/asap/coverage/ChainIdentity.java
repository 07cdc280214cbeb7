package io.asap.coverage;

import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.time.Grid;
import io.asap.trait.Traits;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rex.RexNode;

/** What a chain of states holds, in terms that are the same in any plan. */
public record ChainIdentity(
    String table,
    Family family,
    Parameters parameters,
    List<RexNode> keys,
    List<RexNode> arguments,
    Set<RexNode> conditions,
    Grid grid,
    boolean boundariesOnly) {

  public static ChainIdentity of(SummaryTumblingWindowChain chain) {
    Coverage state = Coverage.of(chain);
    return new ChainIdentity(
        state.table().orElseThrow().name(),
        state.family(),
        Traits.of(chain).parameters(),
        state.keys(),
        state.arguments(),
        state.conditions(),
        chain.grid(),
        chain.boundariesOnly());
  }
}
