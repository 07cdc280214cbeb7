package io.asap.rules;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.asap.coverage.Coverage;
import io.asap.memo.Group;
import io.asap.memo.Memo;
import io.asap.memo.MemoCall;
import io.asap.rel.ResultKind;
import io.asap.time.Schedule;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The direct builds over streams, indexed so that a rule finds those it could share work with. */
final class Relatives {
  private final ListMultimap<Coverage, Reader> byDefinition = ArrayListMultimap.create();

  /** A state, and the schedules on which it is read. */
  record Reader(Coverage state, Set<Schedule> schedules) {}

  private Relatives(Memo memo) {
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
  static Stream<Reader> of(Coverage state, MemoCall call) {
    return call
        .memo()
        .analysis(Relatives.class, Relatives::new)
        .byDefinition
        .get(measureOf(state))
        .stream();
  }

  /** Returns the relatives that differ from a state in time alone. */
  static Stream<Reader> overTime(Coverage state, MemoCall call) {
    return of(state, call)
        .filter(
            other ->
                other.state.conditions().equals(state.conditions())
                    && other.state.keys().equals(state.keys()));
  }

  private static Coverage measureOf(Coverage state) {
    return new Coverage(state.base(), state.family(), List.of(), state.arguments(), Set.of(), null);
  }
}
