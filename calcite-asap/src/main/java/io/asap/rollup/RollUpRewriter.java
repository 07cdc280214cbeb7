package io.asap.rollup;

import static java.util.Comparator.comparingDouble;

import com.google.common.collect.ImmutableSet;
import io.asap.family.Parameters;
import io.asap.family.quantile.DdSketch;
import io.asap.normalize.Percentile;
import io.asap.normalize.Rewrites;
import java.util.ArrayList;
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
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a query to read roll-ups: a match of materialized views, in which a range need not end
 * on a window. An aggregate is rewritten only if the roll-ups serve all of its measures.
 */
public final class RollUpRewriter {
  private final List<RollUp> rollUps;

  // The sizes of the sketches that may stand for percentiles and distinct counts, if any may.
  private final Parameters ddSketch;
  private final Parameters hll;

  /** Some measures of an aggregate, which one read gives. They are plain if there is no state. */
  private record Part(@Nullable KeyedState state, List<RowMeasure> measures, RollUpRead read) {}

  /** An aggregate, and the parts that give all its measures. Their reads share a builder. */
  private record Match(RangeAggregate range, List<Part> parts, RollUpBuilder builder) {}

  /** Creates a rewriter whose answers are exact. */
  public RollUpRewriter(List<RollUp> rollUps) {
    this(rollUps, Parameters.NONE, Parameters.NONE);
  }

  RollUpRewriter(List<RollUp> rollUps, Parameters ddSketch, Parameters hll) {
    this.rollUps = rollUps;
    this.ddSketch = ddSketch;
    this.hll = hll;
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
            early, node -> match(node, hasStates).map(it -> build(node, it, types)).orElse(node));
    return rewritten.equals(early) ? Optional.empty() : Optional.of(rewritten);
  }

  /** Returns what a query would read, if each roll-up had every state. */
  List<RollUpRead> reads(RelNode query) {
    List<RollUpRead> reads = new ArrayList<>();
    Rewrites.bottomUp(
        Rewrites.aggregatedEarly(query),
        node -> {
          match(node, any -> true).ifPresent(it -> it.parts.forEach(part -> reads.add(part.read)));
          return node;
        });
    return reads;
  }

  private Optional<Match> match(RelNode node, Predicate<RollUpRead> isUsable) {
    RangeAggregate range = node instanceof Aggregate it ? RangeAggregate.of(it).orElse(null) : null;
    if (range == null) {
      return Optional.empty();
    }
    RollUpBuilder b = new RollUpBuilder(node.getCluster());
    Map<@Nullable KeyedState, List<RowMeasure>> byState = new LinkedHashMap<>();
    for (RowMeasure measure : ImmutableSet.copyOf(range.measures())) {
      KeyedState state = keyedState(measure);
      if (state == null && PlainMerge.statesOf(measure, b).isEmpty()) {
        return Optional.empty();
      }
      byState.computeIfAbsent(state, any -> new ArrayList<>()).add(measure);
    }
    if (byState.isEmpty()) {
      byState.put(null, List.of());
    }
    List<Part> parts = new ArrayList<>();
    byState.forEach(
        (state, measures) -> {
          RangeAggregate plain =
              state == null
                  ? range.with(List.of(), measures)
                  : range.with(List.of(state.key(b)), state.measures(b));
          rollUps.stream()
              .flatMap(rollUp -> RollUpRead.of(plain, rollUp, b).stream())
              .filter(isUsable)
              .min(comparingDouble(RollUpRead::rows).thenComparing(read -> read.rollUp().name()))
              .ifPresent(read -> parts.add(new Part(state, measures, read)));
        });
    return Optional.of(new Match(range, parts, b)).filter(any -> parts.size() == byState.size());
  }

  private @Nullable KeyedState keyedState(RowMeasure measure) {
    if (measure.function() instanceof Percentile percentile) {
      boolean fits =
          !ddSketch.equals(Parameters.NONE)
              && !measure.isDistinct()
              && !percentile.isMirrored()
              && new DdSketch().answers(percentile.quantile(), measure.value().getType());
      return fits ? DdSketchRows.of(measure.value(), ddSketch) : null;
    }
    return measure.isDistinct() && measure.function().getKind() == SqlKind.COUNT
        ? HllRows.orExact(measure.value(), hll)
        : null;
  }

  /** Parts meet in a union, since a join on keys that may be NULL is slow in a database. */
  private static RelNode build(
      RelNode aggregate, Match match, Function<RollUp, Map<String, RelDataType>> columnTypes) {
    RollUpBuilder b = match.builder;
    RexBuilder rex = b.getRexBuilder();
    int keys = match.range.keys().size();
    List<RelDataType> types = RelOptUtil.getFieldTypeList(aggregate.getRowType());
    for (Part part : match.parts) {
      part.read.build(columnTypes.apply(part.read.rollUp()));
      if (part.state != null) {
        part.state.read(b, keys, part.measures);
      }
      List<RexNode> columns = new ArrayList<>(b.keys(keys));
      for (RowMeasure measure : match.range.measures()) {
        int at = part.measures.indexOf(measure);
        columns.add(at < 0 ? rex.makeNullLiteral(types.get(columns.size())) : b.field(keys + at));
      }
      b.project(columns);
    }
    if (match.parts.size() > 1) {
      b.union(true, match.parts.size());
      b.aggregateByKeys(keys, Util.skip(b.fields(), keys).stream().map(b::min).toList());
    }
    // As in a quotient, a database may leave these casts out.
    List<RexNode> typed = new ArrayList<>();
    for (RexNode column : b.fields()) {
      RelDataType type = types.get(typed.size());
      typed.add(column.getType().equals(type) ? column : rex.makeAbstractCast(type, column, true));
    }
    return b.project(typed, aggregate.getRowType().getFieldNames(), true).build();
  }
}
