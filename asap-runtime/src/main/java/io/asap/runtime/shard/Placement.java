package io.asap.runtime.shard;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.asap.family.Family;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.rel.PartitionedSort;
import io.asap.rel.RawDataMerge;
import io.asap.rel.RawDataTumblingWindowChain;
import io.asap.rel.Readout;
import io.asap.rel.ResultKind;
import io.asap.rel.Subquery;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.TimeRange;
import io.asap.rel.UniqueCheck;
import io.asap.runtime.expression.Dependence;
import io.asap.runtime.operator.SortOperator;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Where each node of a plan runs when its rows are partitioned. A node stays on the shards for as
 * long as its results there add up to its result over all the rows.
 *
 * <pre>
 *   topk(3, sum by (job) (rate(x[5m])))
 *
 *   PartitionedSort      finisher
 *     Aggregate(job)     both: each shard groups its series, and the finisher merges the states
 *       rate by series   shards: a series is on one shard
 * </pre>
 */
final class Placement {
  enum Place {
    /** It reads no events, so it is the same wherever it is computed. */
    ANYWHERE,
    /** Its rows are those of all shards together, and its states are their merge. */
    SHARDS,
    /** The shards reduce its input, and the finisher completes it. */
    BOTH,
    FINISHER
  }

  /** A place, and on the shards the columns whose value alone decides which shard has a row. */
  private record Site(Place place, ImmutableBitSet keys) {
    static Site of(Place place) {
      return new Site(place, ImmutableBitSet.of());
    }

    static Site shards(ImmutableBitSet keys) {
      return new Site(Place.SHARDS, keys);
    }

    boolean isKeyedWithin(ImmutableBitSet columns) {
      return keys.intersects(columns);
    }

    /** Returns the site of a result whose first columns are some of this one's. */
    Site groupedBy(ImmutableBitSet columns) {
      return shards(
          ImmutableBitSet.of(
              keys.intersect(columns).asList().stream().map(columns::indexOf).toList()));
    }
  }

  private static final Site FINISHER = Site.of(Place.FINISHER);

  private final Partitioning partitioning;
  private final boolean correlates;
  private final List<Site> sites = new ArrayList<>();

  /** The nodes that check for duplicates, or read one that does. */
  private final BitSet checked = new BitSet();

  Placement(Plan plan, Partitioning partitioning) {
    this.partitioning = partitioning;
    this.correlates =
        plan.nodes().stream().anyMatch(node -> !node.rel().getVariablesSet().isEmpty());
    for (PlanNode node : plan.nodes()) {
      Site site = site(node, node.inputs().stream().map(sites::get).toList());
      checkState(
          site.place == Place.SHARDS || node.kind().isScheduled(),
          "node %s cannot be partitioned",
          node.id());
      sites.add(site);
      checked.set(
          node.id(),
          node.rel() instanceof UniqueCheck || node.inputs().stream().anyMatch(checked::get));
    }
  }

  Place of(PlanNode node) {
    return sites.get(node.id()).place;
  }

  static boolean mergesFreely(Family family) {
    return family.merging() == Family.Merging.DISJOINT
        || family.merging() == Family.Merging.OVERLAPPING;
  }

  private Site site(PlanNode node, List<Site> inputs) {
    RelNode rel = node.rel();
    if (rel instanceof TableScan scan) {
      return node.kind() == ResultKind.STREAM
          ? Site.shards(partitioning.keyOf(scan))
          : Site.of(Place.ANYWHERE);
    }
    Set<Place> places = inputs.stream().map(Site::place).collect(toImmutableSet());
    if (places.contains(Place.FINISHER) || places.contains(Place.BOTH) || isCorrelated(rel)) {
      return FINISHER;
    } else if (!places.contains(Place.SHARDS)) {
      return Dependence.of(rel) == Dependence.CALL ? FINISHER : Site.of(Place.ANYWHERE);
    } else if (rel instanceof Join join) {
      // A shard with no left rows would not read its right ones, and so miss their duplicates.
      return !places.contains(Place.ANYWHERE)
              && !join.getJoinType().generatesNullsOnLeft()
              && checked.get(node.inputs().get(1))
          ? FINISHER
          : join(join, inputs.get(0), inputs.get(1));
    } else if (places.contains(Place.ANYWHERE)) {
      return FINISHER;
    } else if (rel instanceof SummaryMerge merge) {
      ImmutableBitSet kept =
          ImmutableBitSet.range(rel.getInput(0).getRowType().getFieldCount())
              .except(merge.droppedKeys());
      // Buckets move the keys, so the shards' states are taken to overlap.
      return states(
          merge.family(),
          together(rel, inputs).groupedBy(merge.buckets() == null ? kept : ImmutableBitSet.of()));
    } else if (rel instanceof Union union && union.all) {
      return together(rel, inputs);
    }
    return inputs.size() == 1 ? single(rel, inputs.get(0)) : FINISHER;
  }

  private boolean isCorrelated(RelNode rel) {
    return correlates
        && !(rel.getVariablesSet().isEmpty() && RelOptUtil.getVariablesUsed(rel).isEmpty());
  }

  private Site single(RelNode rel, Site input) {
    if (rel instanceof Filter
        || rel instanceof TimeRange
        || rel instanceof RawDataTumblingWindowChain
        || rel instanceof RawDataMerge) {
      return input;
    } else if (rel instanceof Project project && !project.containsOver()) {
      List<RexNode> columns = project.getProjects();
      return Site.shards(
          ImmutableBitSet.of(
              IntStream.range(0, columns.size())
                  .filter(i -> isKey(columns.get(i), input))
                  .toArray()));
    } else if (rel instanceof SummaryTumblingWindowChain chain) {
      return states(chain.summary().family(), input.groupedBy(chain.summary().keys()));
    } else if (rel instanceof SummaryAgg build) {
      return states(build.summary().family(), input.groupedBy(build.summary().keys()));
    } else if (rel instanceof Readout || rel instanceof Subquery) {
      // Only a key keeps a state whole, and the steps of a series in order.
      return input.keys.isEmpty() ? FINISHER : input;
    } else if (rel instanceof UniqueCheck check) {
      return input.isKeyedWithin(check.keys()) ? input : FINISHER;
    } else if (rel instanceof Aggregate aggregate) {
      return aggregate(aggregate, input);
    } else if (Dependence.of(rel) == Dependence.CALL) {
      return FINISHER;
    } else if (rel instanceof PartitionedSort sort) {
      return input.isKeyedWithin(sort.partition()) ? input : Site.of(Place.BOTH);
    }
    return rel instanceof Sort sort
            && SortOperator.supports(sort)
            && sort.fetch != null
            && sort.offset == null
        ? Site.of(Place.BOTH)
        : FINISHER;
  }

  private boolean isKey(RexNode column, Site input) {
    if (column instanceof RexCall call && partitioning.keepsShard(call)) {
      return isKey(call.getOperands().get(0), input);
    }
    return column instanceof RexInputRef reference && input.keys.get(reference.getIndex());
  }

  private static Site states(Family family, Site site) {
    return !site.keys.isEmpty() || mergesFreely(family) ? site : FINISHER;
  }

  private static Site aggregate(Aggregate rel, Site input) {
    if (Aggregate.isSimple(rel) && input.isKeyedWithin(rel.getGroupSet())) {
      return input.groupedBy(rel.getGroupSet());
    }
    return Exchange.aggregate(rel, Exchange.NO_ROWS)
            .filter(operator -> operator.families().stream().allMatch(Placement::mergesFreely))
            .isPresent()
        ? Site.of(Place.BOTH)
        : FINISHER;
  }

  /** Returns the site of the rows of all inputs. A value of another type has another hash. */
  private static Site together(RelNode rel, List<Site> inputs) {
    return Site.shards(
        ImmutableBitSet.of(
            inputs.stream()
                .map(Site::keys)
                .reduce(ImmutableBitSet::intersect)
                .orElseThrow()
                .asList()
                .stream()
                .filter(
                    key ->
                        rel instanceof SummaryMerge
                            || rel.getInputs().stream()
                                .allMatch(input -> typeOf(input, key) == typeOf(rel, key)))
                .toList()));
  }

  private static SqlTypeName typeOf(RelNode rel, int column) {
    return rel.getRowType().getFieldList().get(column).getType().getSqlTypeName();
  }

  private static Site join(Join join, Site left, Site right) {
    JoinRelType type = join.getJoinType();
    int width = join.getLeft().getRowType().getFieldCount();
    boolean stays =
        switch (type) {
          case INNER, LEFT, RIGHT, FULL, SEMI, ANTI ->
              right.place == Place.ANYWHERE
                  ? !type.generatesNullsOnLeft()
                  : left.place == Place.ANYWHERE
                      ? type == JoinRelType.INNER || type == JoinRelType.RIGHT
                      : RelOptUtil.conjunctions(join.getCondition()).stream()
                          .anyMatch(part -> equates(part, left.keys, right.keys.shift(width)));
          default -> false;
        };
    ImmutableBitSet none = ImmutableBitSet.of();
    return stays
        ? Site.shards(
            (type.generatesNullsOnLeft() ? none : left.keys)
                .union(
                    type.projectsRight() && !type.generatesNullsOnRight()
                        ? right.keys.shift(width)
                        : none))
        : FINISHER;
  }

  private static boolean equates(RexNode condition, ImmutableBitSet left, ImmutableBitSet right) {
    return (condition.isA(SqlKind.EQUALS) || condition.isA(SqlKind.IS_NOT_DISTINCT_FROM))
        && ((RexCall) condition).getOperands().get(0) instanceof RexInputRef a
        && ((RexCall) condition).getOperands().get(1) instanceof RexInputRef b
        && a.getType().getSqlTypeName() == b.getType().getSqlTypeName()
        && left.get(Math.min(a.getIndex(), b.getIndex()))
        && right.get(Math.max(a.getIndex(), b.getIndex()));
  }
}
