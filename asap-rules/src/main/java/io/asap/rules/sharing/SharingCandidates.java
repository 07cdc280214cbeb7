package io.asap.rules.sharing;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.asap.coverage.Coverage;
import io.asap.family.Family;
import io.asap.memo.Group;
import io.asap.memo.Memo;
import io.asap.memo.MemoCall;
import io.asap.rel.ResultKind;
import io.asap.time.Schedule;
import io.asap.workload.EventTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;

/** The direct builds over streams, indexed so that a rule finds those it could share work with. */
public final class SharingCandidates {
  private final ListMultimap<Definition, Reader> byDefinition = ArrayListMultimap.create();

  /** A state, and the schedules on which it is read. */
  public record Reader(Coverage state, Set<Schedule> schedules) {}

  private SharingCandidates(Memo memo) {
    for (Group group : memo.groups()) {
      if (group.kind() == ResultKind.STATE) {
        Coverage state = group.coverage().orElseThrow();
        if (state.slice() != null) {
          byDefinition.put(measureOf(state), new Reader(state, memo.schedules(group)));
        }
      }
    }
  }

  /** Returns the states of the same family and arguments over the same table, this one included. */
  public static Stream<Reader> of(Coverage state, MemoCall call) {
    return call
        .memo()
        .analysis(SharingCandidates.class, SharingCandidates::new)
        .byDefinition
        .get(measureOf(state))
        .stream();
  }

  /** Returns those of them that differ from a state in time alone. */
  public static Stream<Reader> overTime(Coverage state, MemoCall call) {
    return of(state, call)
        .filter(
            other ->
                other.state.conditions().equals(state.conditions())
                    && other.state.keys().equals(state.keys()));
  }

  private record Definition(Optional<String> table, Family family, List<RexNode> arguments) {}

  private static Definition measureOf(Coverage state) {
    return new Definition(state.table().map(EventTable::name), state.family(), state.arguments());
  }
}
