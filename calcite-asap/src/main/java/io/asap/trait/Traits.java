package io.asap.trait;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import io.asap.family.Parameters;
import io.asap.family.SketchFamily;
import io.asap.time.Layout;
import io.asap.time.Schedule;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.jspecify.annotations.Nullable;

/**
 * The six properties of a candidate. A logical candidate leaves timing, lifetime and schedule open;
 * a physical one has the first two, and a schedule unless it works on rows as they pass.
 */
public record Traits(
    Parameters parameters,
    @Nullable Layout layout,
    ColumnMetrics metrics,
    @Nullable Timing timing,
    @Nullable Lifetime lifetime,
    @Nullable Schedule schedule) {

  private static final Dimension<Parameters> PARAMETERS =
      new Dimension<>("parameters", Parameters.class);
  private static final Dimension<Layout> LAYOUT = new Dimension<>("layout", Layout.class);
  private static final Dimension<ColumnMetrics> METRICS =
      new Dimension<>("metrics", ColumnMetrics.class);
  private static final Dimension<Timing> TIMING = new Dimension<>("timing", Timing.class);
  private static final Dimension<Lifetime> LIFETIME = new Dimension<>("lifetime", Lifetime.class);
  private static final Dimension<Schedule> SCHEDULE = new Dimension<>("schedule", Schedule.class);

  public Traits {
    checkArgument((timing == null) == (lifetime == null), "timing and lifetime are set together");
    checkArgument(timing != null || schedule == null, "a logical candidate has no schedule");
    checkArgument(
        timing != Timing.INGESTION_TIME || lifetime != Lifetime.ONE_EVALUATION,
        "ingestion belongs to no evaluation, so it cannot be kept for one");
  }

  /** Adds the trait definitions to a planner, before its cluster is made. */
  public static void register(RelOptPlanner planner) {
    List.of(PARAMETERS, LAYOUT, METRICS, TIMING, LIFETIME, SCHEDULE)
        .forEach(planner::addRelTraitDef);
  }

  public static Traits of(RelNode rel) {
    RelTraitSet traits = rel.getTraitSet();
    return new Traits(
        Objects.requireNonNullElse(PARAMETERS.get(traits), Parameters.NONE),
        LAYOUT.get(traits),
        Objects.requireNonNullElse(METRICS.get(traits), ColumnMetrics.EXACT),
        TIMING.get(traits),
        LIFETIME.get(traits),
        SCHEDULE.get(traits));
  }

  /** Returns a copy of an operator with these properties, if it can have them. */
  public RelNode applyTo(RelNode rel) {
    return applyTo(rel, rel.getInputs());
  }

  /** Returns a copy of an operator with these properties, over other inputs. */
  public RelNode applyTo(RelNode rel, List<RelNode> inputs) {
    checkArgument(
        parameters.equals(Parameters.NONE)
            || (StateType.familyOf(rel).orElse(null) instanceof SketchFamily family
                && family.sizes().contains(parameters)),
        "%s is not a listed size of what %s yields",
        parameters,
        rel.getRelTypeName());
    checkArgument(
        layout == null || (rel instanceof Windowed windowed && windowed.layouts().contains(layout)),
        "this %s cannot have the layout %s",
        rel.getRelTypeName(),
        layout);
    RelTraitSet traits = rel.getTraitSet();
    traits = PARAMETERS.set(traits, parameters.equals(Parameters.NONE) ? null : parameters);
    traits = LAYOUT.set(traits, layout);
    traits = METRICS.set(traits, metrics.isExact() ? null : metrics);
    traits = TIMING.set(traits, timing);
    traits = LIFETIME.set(traits, lifetime);
    traits = SCHEDULE.set(traits, schedule);
    // Calcite's copies of a join and of a scan ignore the traits that they are given.
    if (rel instanceof Join join) {
      return new LogicalJoin(
          rel.getCluster(),
          traits,
          List.of(),
          inputs.get(0),
          inputs.get(1),
          join.getCondition(),
          join.getVariablesSet(),
          join.getJoinType(),
          false,
          ImmutableList.of());
    }
    return rel instanceof TableScan scan
        ? new LogicalTableScan(rel.getCluster(), traits, List.of(), scan.getTable())
        : rel.copy(traits, inputs);
  }

  /** Lists the properties that are set. */
  @Override
  public String toString() {
    return Stream.of(
            parameters, layout, metrics.isExact() ? null : metrics, timing, lifetime, schedule)
        .map(property -> Objects.toString(property, ""))
        .filter(text -> !text.isEmpty())
        .collect(joining("; "));
  }

  public boolean isPhysical() {
    return timing != null;
  }

  public Traits with(Parameters parameters) {
    return new Traits(parameters, layout, metrics, timing, lifetime, schedule);
  }

  public Traits with(Layout layout) {
    return new Traits(parameters, layout, metrics, timing, lifetime, schedule);
  }

  public Traits with(ColumnMetrics metrics) {
    return new Traits(parameters, layout, metrics, timing, lifetime, schedule);
  }

  public Traits with(Timing timing, Lifetime lifetime, @Nullable Schedule schedule) {
    return new Traits(parameters, layout, metrics, timing, lifetime, schedule);
  }
}
