package io.asap.rules.window;

import com.google.common.collect.Iterables;
import io.asap.coverage.SelectProject;
import io.asap.memo.Group;
import io.asap.memo.Memo;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.Members;
import io.asap.rel.RawDataMerge;
import io.asap.rel.RawDataTumblingWindowChain;
import io.asap.rel.TimeRange;
import io.asap.time.Grid;
import io.asap.time.Span;
import io.asap.workload.Deployment;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;

/**
 * Keeps raw rows by window, for any aggregate, mergeable or not.
 *
 * <pre>
 *   TimeRange(1m)       RawDataMerge(skip 0, count 6)
 *     stream       =&gt;     RawDataTumblingWindowChain(10s)
 *                           stream
 * </pre>
 */
public final class RawWindowRule extends WorkloadRule {
  public static final RuleConfig DEFAULT =
      RuleConfig.of(RawWindowRule::new, b -> b.operand(TimeRange.class).anyInputs());

  private RawWindowRule(RuleConfig config) {
    super(config);
  }

  @Override
  protected void apply(MemoCall call) {
    TimeRange range = call.rel(0);
    if (!call.varying(SelectProject.of(range).conditions()).isEmpty()) {
      return;
    }
    Group stream = call.matched().inputs().get(0);
    List<Grid> grids =
        Grids.offer(
            readings(call.group(), call.memo()),
            WindowRead.Shape.WINDOWS,
            stream.parents().stream().flatMap(reader -> readings(reader, call.memo())),
            call);
    if (!grids.isEmpty() && !call.deployment().can(Deployment.Capability.RAW_WINDOWS)) {
      call.prune("raw windows", "the deployment keeps no raw windows");
      return;
    }
    Grid cut = range.slice().grid();
    for (Grid grid : Iterables.filter(grids, grid -> cut == null || grid.refines(cut))) {
      RelNode chain =
          Windows.tumbling(
              RawDataTumblingWindowChain.create(range.getInput(), range.timeColumn(), grid));
      call.transformTo(Windows.tumbling(RawDataMerge.create(chain, range.slice())));
    }
  }

  private static Stream<WindowRead> readings(Group group, Memo memo) {
    return Members.find(group.subset(), TimeRange.class)
        .map(range -> range.slice().span())
        .filter(Span::slides)
        .stream()
        .flatMap(span -> WindowRead.of(span, memo.schedules(group)));
  }
}
