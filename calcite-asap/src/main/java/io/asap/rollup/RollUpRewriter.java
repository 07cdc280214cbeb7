package io.asap.rollup;

import com.google.common.collect.ImmutableSet;
import io.asap.family.quantile.DdSketch;
import io.asap.normalize.Percentile;
import io.asap.normalize.Rewrites;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Pair;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a query to read roll-ups: a match of materialized views, in which a range need not end
 * on a window. An aggregate is rewritten only if the roll-ups serve all of its measures.
 */
public final class RollUpRewriter {
  private final List<RollUp> rollUps;
  private final Sketches sketches;

  /**
   * The sizes of the sketches that may stand for a query's percentiles and distinct counts, if any
   * may.
   */
  record Sketches(@Nullable Double alpha, @Nullable Integer lgK) {}

  /**
   * Some measures of an aggregate, which one read gives. They are plain unless there is a keyed
   * state.
   */
  private record Part(@Nullable KeyedState state, List<RowMeasure> measures, RollUpRead read) {}

  /** Creates a rewriter whose answers are exact. */
  public RollUpRewriter(List<RollUp> rollUps) {
    this(rollUps, new Sketches(null, null));
  }

  RollUpRewriter(List<RollUp> rollUps, Sketches sketches) {
    this.rollUps = rollUps;
    this.sketches = sketches;
  }

  /**
   * Returns whether an aggregate is one over a range of an event table's times, as a roll-up needs.
   */
  public static boolean isOfRange(Aggregate aggregate) {
    return RangeAggregate.of(aggregate).isPresent();
  }

  /** Rewrites a {@linkplain Rewrites#relational relational} query, if some roll-up serves it. */
  public Optional<RelNode> rewrite(RelNode query) {
    return rewrite(query, rollUp -> Map.of());
  }

  Optional<RelNode> rewrite(RelNode query, Function<RollUp, Map<String, RelDataType>> types) {
    RelNode early = Rewrites.aggregatedEarly(query);
    Predicate<RollUpRead> hasStates =
        read -> read.rollUp().states().containsAll(read.states().keySet());
    RelNode rewritten =
        Rewrites.bottomUp(
            early,
            node ->
                node instanceof Aggregate aggregate
                    ? RangeAggregate.of(aggregate)
                        .flatMap(
                            range ->
                                parts(range, hasStates)
                                    .map(parts -> build(aggregate, range, parts, types)))
                        .orElse(node)
                    : node);
    return rewritten.equals(early) ? Optional.empty() : Optional.of(rewritten);
  }

  /** Returns what a query would read, if each roll-up had every state. */
  List<RollUpRead> reads(RelNode query) {
    List<RollUpRead> reads = new ArrayList<>();
    Rewrites.bottomUp(
        Rewrites.aggregatedEarly(query),
        node -> {
          if (node instanceof Aggregate aggregate) {
            RangeAggregate.of(aggregate)
                .flatMap(range -> parts(range, read -> true))
                .ifPresent(parts -> parts.forEach(part -> reads.add(part.read)));
          }
          return node;
        });
    return reads;
  }

  private Optional<List<Part>> parts(RangeAggregate range, Predicate<RollUpRead> isUsable) {
    RelBuilder builder = Rewrites.BUILDERS.create(range.scan().getCluster(), null);
    Map<Optional<KeyedState>, List<RowMeasure>> byState = new LinkedHashMap<>();
    for (RowMeasure measure : ImmutableSet.copyOf(range.measures())) {
      Optional<KeyedState> state = keyedState(measure);
      if (state.isEmpty() && PlainMerge.statesOf(measure, range.rex()).isEmpty()) {
        return Optional.empty();
      }
      byState.computeIfAbsent(state, any -> new ArrayList<>()).add(measure);
    }
    if (byState.isEmpty()) {
      byState.put(Optional.empty(), List.of());
    }
    List<Part> parts = new ArrayList<>();
    byState.forEach(
        (state, measures) -> {
          RangeAggregate plain =
              state
                  .map(keyed -> range.with(List.of(keyed.key(builder)), keyed.measures(builder)))
                  .orElseGet(() -> range.with(List.of(), measures));
          rollUps.stream()
              .flatMap(rollUp -> RollUpRead.of(plain, rollUp).stream())
              .filter(isUsable)
              .min(
                  Comparator.comparingDouble(RollUpRead::rows)
                      .thenComparing(read -> read.rollUp().name()))
              .ifPresent(read -> parts.add(new Part(state.orElse(null), measures, read)));
        });
    return parts.size() == byState.size() ? Optional.of(parts) : Optional.empty();
  }

  private Optional<KeyedState> keyedState(RowMeasure measure) {
    if (measure.function() instanceof Percentile percentile) {
      boolean fits =
          !measure.isDistinct()
              && !percentile.isMirrored()
              && new DdSketch().answers(percentile.quantile(), measure.value().getType());
      return Optional.ofNullable(fits ? sketches.alpha : null)
          .map(alpha -> new DdSketchRows(measure.value(), alpha));
    } else if (!measure.isDistinct() || measure.function().getKind() != SqlKind.COUNT) {
      return Optional.empty();
    }
    return Optional.of(
        sketches.lgK != null && HllRows.takes(measure.value().getType())
            ? new HllRows(measure.value(), sketches.lgK)
            : new KeyedState.DistinctRows(measure.value()));
  }

  /** Parts meet in a union, since a join on keys that may be NULL is slow in a database. */
  private static RelNode build(
      Aggregate aggregate,
      RangeAggregate range,
      List<Part> parts,
      Function<RollUp, Map<String, RelDataType>> types) {
    RelBuilder builder = Rewrites.BUILDERS.create(aggregate.getCluster(), null);
    int keys = range.keys().size();
    List<RelDataType> results =
        Util.skip(RelOptUtil.getFieldTypeList(aggregate.getRowType()), keys);
    for (Part part : parts) {
      part.read.build(builder, types.apply(part.read.rollUp()));
      if (part.state != null) {
        part.state.read(builder, keys, part.measures);
      }
      List<RexNode> columns = new ArrayList<>(builder.fields(ImmutableBitSet.range(keys)));
      Pair.forEach(
          range.measures(),
          results,
          (measure, type) ->
              columns.add(
                  part.measures.contains(measure)
                      ? builder.field(keys + part.measures.indexOf(measure))
                      : range.rex().makeNullLiteral(type)));
      builder.project(columns);
    }
    if (parts.size() > 1) {
      builder.union(true, parts.size());
      builder.aggregate(
          builder.groupKey(ImmutableBitSet.range(keys)),
          Util.skip(builder.fields(), keys).stream().map(builder::min).toList());
    }
    // As in a quotient, a database may leave these casts out.
    List<RexNode> typed = new ArrayList<>();
    Pair.forEach(
        builder.fields(),
        RelOptUtil.getFieldTypeList(aggregate.getRowType()),
        (column, type) ->
            typed.add(
                column.getType().equals(type)
                    ? column
                    : range.rex().makeAbstractCast(type, column, true)));
    return builder.project(typed, aggregate.getRowType().getFieldNames(), true).build();
  }
}
