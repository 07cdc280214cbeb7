package io.asap.memo;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import io.asap.family.Parameters;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Carries each query's schedule down to the groups that may have to deliver on it. */
final class ScheduleFlow {
  private final Memo memo;

  /** Per group, each schedule once for every reader that may ask for it. */
  private final Map<Group, Multiset<Schedule>> demands = new HashMap<>();

  ScheduleFlow(Memo memo) {
    this.memo = memo;
    for (int i = 0; i < memo.roots().size(); i++) {
      demand(memo.roots().get(i), memo.demand(i), 1);
    }
  }

  Set<Schedule> schedules(Group group) {
    return Collections.unmodifiableSet(demands(group).elementSet());
  }

  /** Returns whether a result has several readers, even if each group above it is computed once. */
  boolean hasSeveralReaders(Group group, Schedule schedule) {
    return demands(group).count(schedule) > 1;
  }

  private Multiset<Schedule> demands(Group group) {
    return demands.computeIfAbsent(group, first -> LinkedHashMultiset.create(2));
  }

  private void demand(Group group, Schedule schedule, int readers) {
    if (!group.kind().isScheduled() || demands(group).add(schedule, readers) > 0) {
      return;
    }
    Set<Schedule> workSchedules = new LinkedHashSet<>(List.of(schedule));
    if (memo.workload().deployment().can(Deployment.Capability.KEPT_RESULTS)
        && !memo.readsParameter(group)) {
      workSchedules.add(schedule.newestOnly());
      if (schedule.isPredictable()) {
        workSchedules.add(schedule.ticks());
      }
    }
    workSchedules.forEach(work -> demandInputs(group, work));
  }

  /** One member serves all readers of a group, unless they differ in the error that they take. */
  private void demandInputs(Group group, Schedule work) {
    Set<Group> seen = new HashSet<>();
    for (Candidate member : group.members()) {
      Schedule schedule = Demands.inputSchedule(member.rel(), work);
      boolean isExact =
          member.traits().metrics().isExact()
              && member.traits().parameters().equals(Parameters.NONE);
      for (Group input : member.inputs()) {
        if (!isExact || Collections.frequency(member.inputs(), input) > 1) {
          demand(input, schedule, 2);
        } else if (!schedule.equals(work) || seen.add(input)) {
          demand(input, schedule, 1);
        }
      }
    }
  }
}
