package io.asap.coverage;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.asap.family.Family;
import io.asap.time.Grid;
import io.asap.time.Slice;
import io.asap.time.Span;
import io.asap.workload.EventTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;

/** Decides whether states may be merged, and what their merge covers. */
final class Merges {
  private Merges() {}

  /**
   * Returns the coverage of the merge of some states, given oldest first.
   *
   * @throws IllegalArgumentException if no coverage describes it
   */
  static Coverage union(List<Coverage> given) {
    Coverage first = given.get(0);
    List<Coverage> parts = given.stream().map(part -> onBaseOf(first, part)).toList();
    if (parts.size() == 1) {
      return first;
    }
    for (Coverage part : parts) {
      checkArgument(
          part.withConditions(first.conditions()).during(first.slice()).equals(first),
          "states with different definitions do not merge: %s and %s",
          first,
          part);
    }
    if (parts.stream().allMatch(part -> Objects.equals(part.slice(), first.slice()))
        && !parts.stream().allMatch(first::equals)) {
      return overConditions(parts);
    }
    List<Slice> slices = new ArrayList<>();
    for (Coverage part : parts) {
      checkArgument(
          part.conditions().equals(first.conditions()) && part.slice() != null,
          "only states that differ in time alone, or in their conditions alone, are known to merge: %s and %s",
          first,
          part);
      slices.add(requireNonNull(part.slice()));
    }
    Span span = Util.last(slices).span();
    Grid grid = slices.get(0).grid();
    if (grid == null) {
      return first.during(Slice.all(join(slices, first.family())));
    }
    checkArgument(
        slices.equals(Slice.cut(span, grid)), "%s are not the three parts of one span", slices);
    return first.during(Slice.all(span));
  }

  private static Coverage overConditions(List<Coverage> parts) {
    Coverage first = parts.get(0);
    Family family = first.family();
    checkArgument(
        family.merging() != Family.Merging.ORDERED,
        "%s states merge only over time",
        family.name());
    Conditions conditions = first.conditionLogic();
    Set<RexNode> union = first.conditions();
    for (Coverage part : Util.skip(parts)) {
      checkArgument(
          family.merging() == Family.Merging.OVERLAPPING
              || conditions.areDisjoint(union, part.conditions()),
          "%s may overlap the states before it, so a %s would take some rows twice",
          part,
          family.name());
      union = conditions.union(union, part.conditions());
    }
    return first.withConditions(union);
  }

  private static Span join(List<Slice> slices, Family family) {
    Span joined = slices.get(0).span();
    for (Slice slice : Util.skip(slices)) {
      Span next = slice.span();
      checkArgument(
          slice.part() == Slice.Part.ALL && Objects.equals(next.at(), joined.at()),
          "%s and %s do not move together",
          joined,
          slice);
      checkArgument(
          next.startMillis() >= joined.startMillis(),
          "%s is merged before the older %s",
          joined,
          next);
      checkArgument(
          next.startMillis() <= joined.endMillis(),
          "there is a gap between %s and %s",
          joined,
          next);
      checkArgument(
          next.startMillis() == joined.endMillis()
              || family.merging() == Family.Merging.OVERLAPPING,
          "%s and %s overlap, so a %s would take some rows twice",
          joined,
          next,
          family.name());
      joined =
          new Span(
              joined.startMillis(), Math.max(joined.endMillis(), next.endMillis()), joined.at());
    }
    return joined;
  }

  /** In a plan, windows and their edges read one table through scans of different timings. */
  private static Coverage onBaseOf(Coverage first, Coverage part) {
    return first.table().isPresent()
            && first.table().map(EventTable::name).equals(part.table().map(EventTable::name))
        ? new Coverage(
            first.base(),
            part.family(),
            part.keys(),
            part.arguments(),
            part.conditions(),
            part.slice())
        : part;
  }
}
