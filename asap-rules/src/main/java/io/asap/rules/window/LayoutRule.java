package io.asap.rules.window;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.asap.memo.Group;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.rel.SummaryMerge;
import io.asap.time.Layout;
import io.asap.trait.Traits;
import io.asap.trait.Windowed;

/**
 * Offers a merge of windows in a layout whose work per evaluation does not grow with the range.
 *
 * <p>Sliding suits any state. Subtractive suits only exact counts and sums, as floating sums would
 * drift. Levels are kept by the chain, so the rule fires on it too. None is offered for a few
 * windows.
 */
public final class LayoutRule extends WorkloadRule {
  /** Up to so many windows, merging them all takes no more merges than any other layout. */
  private static final int FEW_WINDOWS = 2;

  private final Layout layout;

  private LayoutRule(RuleConfig config, Layout layout) {
    super(config);
    this.layout = layout;
  }

  public static RuleConfig config(Layout layout) {
    return RuleConfig.of(
            config -> new LayoutRule(config, layout),
            b ->
                b.operand(Windowed.class)
                    .predicate(
                        rel ->
                            Traits.of(rel).layout() == Layout.TUMBLING
                                && rel.layouts().contains(layout))
                    .anyInputs())
        .withDescription("LayoutRule(" + layout + ")");
  }

  @Override
  protected void apply(MemoCall call) {
    if (isWorthwhile(call.rel(0), call.group())) {
      if (call.deployment().layouts().contains(layout)) {
        call.vary(call.matched().traits().with(layout));
      } else {
        call.prune(layout, "the layout is switched off in this deployment");
      }
    }
  }

  private boolean isWorthwhile(Windowed rel, Group group) {
    if (rel instanceof SummaryMerge merge) {
      long windows =
          requireNonNull(merge.slice()).span().rangeMillis()
              / requireNonNull(merge.grid()).widthMillis();
      return windows > (layout == Layout.LEVELS ? Layout.LEVEL_FAN_OUT : FEW_WINDOWS);
    }
    return group.parents().stream()
        .flatMap(
            parent ->
                Streams.stream(Iterables.filter(parent.subset().getRels(), SummaryMerge.class)))
        .anyMatch(
            merge -> requireNonNull(rel.grid()).equals(merge.grid()) && isWorthwhile(merge, group));
  }
}
