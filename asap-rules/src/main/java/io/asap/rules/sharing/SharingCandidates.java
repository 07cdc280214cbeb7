package io.asap.rules.sharing;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.asap.coverage.Coverage;
import io.asap.family.Family;
import io.asap.memo.Group;
import io.asap.memo.Memo;
import io.asap.memo.MemoCall;
import io.asap.workload.EventTable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;

/** The direct builds over streams, indexed so that a rule finds those it could share work with. */
public final class SharingCandidates {
  private final ListMultimap<Definition, Group> byDefinition = ArrayListMultimap.create();

  private record Definition(Optional<String> table, Family family, List<RexNode> arguments) {
    Definition(Coverage state) {
      this(state.table().map(EventTable::name), state.family(), state.arguments());
    }
  }

  private SharingCandidates(Memo memo) {
    for (Group group : memo.groups()) {
      group
          .coverage()
          .filter(state -> state.slice() != null)
          .ifPresent(state -> byDefinition.put(new Definition(state), group));
    }
  }

  /**
   * Returns the states of the matched one's family and arguments over its table, itself included.
   */
  static Stream<Coverage> of(MemoCall call) {
    return groups(call).map(group -> group.coverage().orElseThrow());
  }

  /** Returns the groups of those that differ from it in time alone. */
  public static Stream<Group> overTime(MemoCall call) {
    Coverage state = call.coverage();
    return groups(call)
        .filter(
            group -> {
              Coverage other = group.coverage().orElseThrow();
              return other.conditions().equals(state.conditions())
                  && other.keys().equals(state.keys());
            });
  }

  private static Stream<Group> groups(MemoCall call) {
    SharingCandidates all = call.memo().analysis(SharingCandidates.class, SharingCandidates::new);
    return all.byDefinition.get(new Definition(call.coverage())).stream();
  }
}
