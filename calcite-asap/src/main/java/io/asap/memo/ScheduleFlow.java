package io.asap.memo;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Carries each query's schedule down to the groups that may have to deliver on it. */
final class ScheduleFlow {
  private final Memo memo;
  private final SetMultimap<Group, Schedule> schedules = LinkedHashMultimap.create();

  ScheduleFlow(Memo memo) {
    this.memo = memo;
    for (int i = 0; i < memo.roots().size(); i++) {
      demand(memo.roots().get(i), memo.demand(i));
    }
  }

  Set<Schedule> schedules(Group group) {
    return Collections.unmodifiableSet(schedules.get(group));
  }

  private void demand(Group group, Schedule schedule) {
    if (!group.kind().isScheduled() || !schedules.put(group, schedule)) {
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
    for (Candidate member : group.members()) {
      for (Schedule work : workSchedules) {
        member.inputs().forEach(input -> demand(input, Demands.inputSchedule(member.rel(), work)));
      }
    }
  }
}
