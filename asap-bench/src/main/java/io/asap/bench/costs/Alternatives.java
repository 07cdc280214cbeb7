package io.asap.bench.costs;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.asap.family.SketchFamily;
import io.asap.family.catalog.Families;
import io.asap.milp.MilpSelector;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.Planning;
import io.asap.rel.Operators;
import io.asap.rel.RawDataMerge;
import io.asap.rel.Sliced;
import io.asap.rel.SummaryMerge;
import io.asap.rel.TimeRange;
import io.asap.selection.Problem;
import io.asap.time.Layout;
import io.asap.time.Slice;
import io.asap.trait.StateType;
import io.asap.trait.Traits;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;

/** Plans that the cost model passes over: the cheapest of each kind. */
final class Alternatives {
  /** More cores than any real operator takes. */
  private static final Problem.Price DEAR = new Problem.Price(1, 0);

  private Alternatives() {}

  /**
   * Returns the chosen plan, and then those that differ from it: the baseline, windows of states in
   * each layout, of each sketch, and of exact states.
   */
  static List<Plan> of(Planning planning) {
    List<Plan> plans = Lists.newArrayList(planning.select(), planning.baseline());
    List<Predicate<RelNode>> bans = new ArrayList<>();
    for (Layout layout : Layout.values()) {
      bans.add(rel -> layoutOf(rel).filter(other -> other != layout).isPresent());
    }
    for (SketchFamily sketch : Families.sketches()) {
      bans.add(rel -> StateType.familyOf(rel).filter(other -> !other.equals(sketch)).isPresent());
    }
    bans.add(rel -> StateType.familyOf(rel).filter(SketchFamily.class::isInstance).isPresent());
    bans.forEach(ban -> without(planning, ban.or(Alternatives::isRaw)).ifPresent(plans::add));

    Map<List<String>, Plan> distinct = new LinkedHashMap<>();
    for (Plan plan : plans) {
      distinct.putIfAbsent(
          plan.nodes().stream().map(node -> Operators.describe(node.rel())).sorted().toList(),
          plan);
    }
    return List.copyOf(distinct.values());
  }

  private static Optional<Plan> without(Planning planning, Predicate<RelNode> banned) {
    Problem problem = planning.problem();
    List<Problem.Option> options = new ArrayList<>(problem.options());
    planning.memo().physical().stream()
        .filter(candidate -> banned.test(candidate.rel()))
        .forEach(candidate -> options.set(candidate.id(), dear(options.get(candidate.id()))));
    Plan plan =
        planning.plan(
            new MilpSelector()
                .select(new Problem(options, problem.goals(), problem.memoryBytes())));
    return plan.nodes().stream().map(PlanNode::rel).anyMatch(banned)
        ? Optional.empty()
        : Optional.of(plan);
  }

  private static Problem.Option dear(Problem.Option option) {
    return new Problem.Option(
        option.label(),
        option.price().plus(DEAR),
        option.pricePerMilliHeld(),
        option.singleReader(),
        option.inputs(),
        option.contracts());
  }

  /** Returns whether an operator reads a whole range of raw rows. */
  private static boolean isRaw(RelNode rel) {
    return (rel instanceof TimeRange || rel instanceof RawDataMerge)
        && Objects.requireNonNull(((Sliced) rel).slice()).part() == Slice.Part.ALL;
  }

  private static Optional<Layout> layoutOf(RelNode rel) {
    return rel instanceof SummaryMerge merge && merge.slice() != null
        ? Optional.ofNullable(Traits.of(rel).layout())
        : Optional.empty();
  }

  /** Says in a few words where a plan's ranges come from. */
  static String describe(Plan plan) {
    return plan.nodes().stream()
        .flatMap(node -> describe(node.rel()).stream())
        .distinct()
        .collect(joining(", "));
  }

  private static Optional<String> describe(RelNode rel) {
    return isRaw(rel)
        ? Optional.of("raw")
        : layoutOf(rel)
            .map(layout -> layout.name().toLowerCase(Locale.ROOT))
            .map(layout -> layout + " " + ((SummaryMerge) rel).family().name());
  }
}
