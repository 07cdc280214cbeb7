package io.asap.rollup;

import static io.asap.rollup.RangeAggregate.LOWER;
import static io.asap.rollup.RangeAggregate.UPPER;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.asap.coverage.Expressions;
import io.asap.function.BucketGrids;
import io.asap.function.TimeBuckets;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.TimestampString;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate of {@linkplain PlainMerge plain measures}, read from one roll-up.
 *
 * <pre>
 *   Aggregate(k; COUNT)            Aggregate(k; SUM)
 *     Filter(ts &gt; a, ts &lt;= b)  =&gt;    Union
 *       events                         k, 1 of the events from a to the first whole window
 *                                      k, count of the roll-up's whole windows
 *                                      k, 1 of the events from there to b
 * </pre>
 */
final class RollUpRead {
  private static final long NEVER_MILLIS = Instant.parse("9999-01-01T00:00:00Z").toEpochMilli();

  private final RangeAggregate aggregate;
  private final RollUp rollUp;
  private final RollUpBuilder b;
  private final RexBuilder rex;
  private final List<RowMeasure> states;
  private final Map<String, RelDataType> types = new HashMap<>();

  /** What must hold of a request for the windows to lie within its buckets. */
  private final Set<RexNode> fits = new LinkedHashSet<>();

  private final List<RexNode> keys = new ArrayList<>();
  private final List<RexNode> conditions = new ArrayList<>();

  private RollUpRead(RangeAggregate aggregate, RollUp rollUp, RollUpBuilder builder) {
    this.aggregate = aggregate;
    this.rollUp = rollUp;
    this.b = builder;
    this.rex = builder.getRexBuilder();
    this.states =
        aggregate.measures().stream()
            .flatMap(measure -> PlainMerge.statesOf(measure, builder).stream())
            .distinct()
            .toList();
    types.put(RollUp.WINDOW, aggregate.time().getType());
  }

  /** Returns the read, if the roll-up has the rows and the keys for it. It may lack the states. */
  static Optional<RollUpRead> of(RangeAggregate aggregate, RollUp rollUp, RollUpBuilder builder) {
    return Optional.of(new RollUpRead(aggregate, rollUp, builder)).filter(RollUpRead::match);
  }

  private boolean match() {
    List<RexNode> further = new ArrayList<>(aggregate.conditions());
    further.removeIf(condition -> rollUp.conditions().contains(digest(condition)));
    return rollUp.table().equals(aggregate.table().name())
        && Lists.transform(aggregate.conditions(), this::digest).containsAll(rollUp.conditions())
        && translate(aggregate.keys(), keys)
        && translate(further, conditions)
        && (fits.isEmpty() || !aggregate.bounds(LOWER).isEmpty())
        && keys.size() + states.size() > 0;
  }

  RollUp rollUp() {
    return rollUp;
  }

  /** Returns the states that it reads, by their digests. */
  Map<String, RowMeasure> states() {
    Map<String, RowMeasure> byDigest = new HashMap<>();
    states.forEach(state -> byDigest.put(state.digest(aggregate.scan()), state));
    return byDigest;
  }

  double rows() {
    return rollUp.rowsRead((double) aggregate.rangeMillis());
  }

  private String digest(RexNode expression) {
    return Digests.of(expression, aggregate.scan());
  }

  /** Adds each expression to a list as one over the roll-up, unless one reads what that lacks. */
  private boolean translate(List<RexNode> expressions, List<RexNode> translated) {
    for (RexNode expression : expressions) {
      List<RexNode> operands = new ArrayList<>();
      if (RangeAggregate.readsNoColumn(expression)) {
        translated.add(expression);
      } else if (rollUp.keys().contains(digest(expression))) {
        translated.add(column(digest(expression), expression.getType()));
      } else if (isBucket(expression)) {
        translated.add(atWindow(expression));
      } else if (expression instanceof RexCall call && translate(call.operands, operands)) {
        translated.add(call.clone(call.getType(), operands));
      } else {
        return false;
      }
    }
    return true;
  }

  private RexNode column(String digest, RelDataType type) {
    types.put(Digests.column(digest), type);
    return new RexInputRef(rollUp.columns().indexOf(Digests.column(digest)), type);
  }

  /** Returns whether an expression of the time has one value in each window. */
  private boolean isBucket(RexNode expression) {
    if (expression instanceof RexCall call
        && call.op.equals(TimeBuckets.WINDOW_START)
        && call.operands.get(0).equals(aggregate.time())
        && !(call.operands.get(1) instanceof RexLiteral)
        && RangeAggregate.readsNoColumn(call.operands.get(1))
        && call.operands.get(2) instanceof RexLiteral origin
        && rollUp.grid().isBoundary(requireNonNull(origin.getValueAs(Long.class)) - 1)) {
      RexNode width = rex.makeBigintLiteral(BigDecimal.valueOf(rollUp.grid().widthMillis()));
      RexNode rest = b.call(SqlStdOperatorTable.MOD, call.operands.get(1), width);
      fits.add(b.equals(rest, rex.makeBigintLiteral(BigDecimal.ZERO)));
      return true;
    }
    return BucketGrids.of(expression, aggregate.time().getIndex())
        .filter(rollUp.grid()::refines)
        .isPresent();
  }

  private RexNode window() {
    return new RexInputRef(0, aggregate.time().getType());
  }

  private RexNode atWindow(RexNode ofTime) {
    return Expressions.inline(
        ofTime, Collections.nCopies(aggregate.time().getIndex() + 1, window()));
  }

  /** Pushes the keys and the measures, given the types of the roll-up's columns, if known. */
  void build(Map<String, RelDataType> knownTypes) {
    RexNode time = aggregate.time();
    RexNode first =
        aggregate.bounds(LOWER).stream()
            .map(this::firstWindow)
            .reduce((one, other) -> b.choose(b.greaterThan(one, other), one, other))
            .map(start -> fits.isEmpty() ? start : b.choose(b.and(fits), start, never()))
            .orElse(null);
    List<RexNode> ends =
        aggregate.bounds(UPPER).stream().map(it -> rollUp.windowOf(rex, limitOf(it))).toList();
    // The events come first, so that a database locks their table first, as its writers do.
    if (first != null) {
      edge(List.of(b.lessThan(time, first)));
    }
    windows(first, ends, knownTypes);
    if (!ends.isEmpty()) {
      RexNode after = b.or(Lists.transform(ends, end -> b.greaterThanOrEqual(time, end)));
      edge(first == null ? List.of(after) : List.of(after, b.greaterThanOrEqual(time, first)));
    }
    b.union(true, 1 + (first == null ? 0 : 1) + (ends.isEmpty() ? 0 : 1));
    new PlainMerge(b, keys.size(), states).merge(aggregate.measures());
  }

  private void windows(
      @Nullable RexNode first, List<RexNode> ends, Map<String, RelDataType> known) {
    List<RexNode> tests = new ArrayList<>(Lists.transform(aggregate.bounds(LOWER), this::atWindow));
    if (first != null && !fits.isEmpty()) {
      tests.add(b.greaterThanOrEqual(window(), first));
    }
    ends.forEach(end -> tests.add(b.lessThan(window(), end)));
    tests.addAll(conditions);
    List<RexNode> values = new ArrayList<>(keys);
    for (RowMeasure state : states) {
      values.add(column(state.digest(aggregate.scan()), state.type(b.getTypeFactory())));
    }
    known.forEach(types::putIfAbsent);
    select(rollUp.scan(b.getCluster(), types), tests, values);
  }

  private void edge(List<RexNode> times) {
    select(
        aggregate.scan(),
        Iterables.concat(aggregate.bounds(), times, aggregate.conditions()),
        Expressions.concat(aggregate.keys(), Lists.transform(states, state -> state.ofRow(b))));
  }

  private void select(RelNode table, Iterable<RexNode> tests, List<RexNode> values) {
    List<String> names = new ArrayList<>();
    for (RexNode key : aggregate.keys()) {
      names.add(
          key instanceof RexInputRef ? Digests.column(digest(key)) : "key_" + (names.size() + 1));
    }
    states.forEach(state -> names.add(Digests.column(state.digest(aggregate.scan()))));
    b.push(table).filter(tests).project(values, names, true);
  }

  /** Returns the start of the first window all of whose times meet a lower bound. */
  private RexNode firstWindow(RexCall bound) {
    if (limitOf(bound) instanceof RexLiteral literal && !literal.isNull()) {
      long before =
          requireNonNull(literal.getValueAs(Long.class))
              - (bound.isA(SqlKind.GREATER_THAN) ? 0 : 1);
      return timestamp(rollUp.grid().ceiling(before) + 1);
    }
    RexNode own = rollUp.windowOf(rex, limitOf(bound));
    RexNode width =
        rex.makeIntervalLiteral(
            BigDecimal.valueOf(rollUp.grid().widthMillis()),
            new SqlIntervalQualifier(TimeUnit.SECOND, null, SqlParserPos.ZERO));
    RexNode next =
        rex.makeCall(own.getType(), SqlStdOperatorTable.DATETIME_PLUS, List.of(own, width));
    return bound.isA(SqlKind.GREATER_THAN)
        ? next
        : b.choose(b.equals(own, limitOf(bound)), own, next);
  }

  private RexNode limitOf(RexCall bound) {
    RexNode limit = bound.operands.get(1);
    return SqlTypeUtil.isTimestamp(limit.getType())
        ? limit
        : rex.ensureType(aggregate.time().getType(), limit, true);
  }

  private RexNode never() {
    return timestamp(rollUp.grid().floor(NEVER_MILLIS) + 1);
  }

  private RexNode timestamp(long millis) {
    return rex.makeTimestampLiteral(TimestampString.fromMillisSinceEpoch(millis), 3);
  }
}
