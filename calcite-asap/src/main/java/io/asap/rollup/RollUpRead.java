package io.asap.rollup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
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
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.TimestampString;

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
  private final RexBuilder rex;
  private final List<String> columns;
  private final List<RowMeasure> states;
  private final Map<String, RelDataType> types = new HashMap<>();

  /** What must hold of a request for the windows to lie within its buckets. */
  private final Set<RexNode> fits = new LinkedHashSet<>();

  private final List<RexNode> keys = new ArrayList<>();
  private final List<RexNode> conditions = new ArrayList<>();

  private RollUpRead(RangeAggregate aggregate, RollUp rollUp) {
    this.aggregate = aggregate;
    this.rollUp = rollUp;
    this.rex = aggregate.rex();
    this.columns = rollUp.columns();
    this.states =
        aggregate.measures().stream()
            .flatMap(it -> PlainMerge.statesOf(it, rex).stream())
            .distinct()
            .toList();
    types.put(RollUp.WINDOW, aggregate.time().getType());
  }

  /** Returns the read, if the roll-up has the rows and the keys for it. It may lack the states. */
  static Optional<RollUpRead> of(RangeAggregate aggregate, RollUp rollUp) {
    return Optional.of(new RollUpRead(aggregate, rollUp)).filter(RollUpRead::match);
  }

  private boolean match() {
    List<String> own = aggregate.conditions().stream().map(this::digest).toList();
    return rollUp.table().equals(aggregate.table().name())
        && own.containsAll(rollUp.conditions())
        && translate(aggregate.keys(), keys)
        && translate(
            aggregate.conditions().stream()
                .filter(it -> !rollUp.conditions().contains(digest(it)))
                .toList(),
            conditions)
        && (fits.isEmpty() || !aggregate.lowerBounds().isEmpty())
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
    return new RexInputRef(columns.indexOf(Digests.column(digest)), type);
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
      RexNode rest =
          rex.makeCall(
              SqlStdOperatorTable.MOD,
              call.operands.get(1),
              rex.makeBigintLiteral(BigDecimal.valueOf(rollUp.grid().widthMillis())));
      fits.add(
          rex.makeCall(SqlStdOperatorTable.EQUALS, rest, rex.makeBigintLiteral(BigDecimal.ZERO)));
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

  /**
   * Pushes the keys and the measures, given the types of the roll-up's columns if they are known.
   */
  void build(RelBuilder builder, Map<String, RelDataType> knownTypes) {
    RexNode time = aggregate.time();
    Optional<RexNode> first =
        aggregate.lowerBounds().stream()
            .map(this::firstWindow)
            .reduce((a, b) -> choose(compare(SqlStdOperatorTable.GREATER_THAN, a, b), a, b))
            .map(
                start ->
                    fits.isEmpty()
                        ? start
                        : choose(RexUtil.composeConjunction(rex, fits), start, never()));
    List<RexNode> ends =
        aggregate.upperBounds().stream()
            .map(bound -> rollUp.windowOf(rex, limitOf(bound)))
            .toList();
    // The events come first, so that a database locks their table first, as its writers do.
    first.ifPresent(
        start -> edge(builder, List.of(compare(SqlStdOperatorTable.LESS_THAN, time, start))));
    windows(builder, first, ends, knownTypes);
    if (!ends.isEmpty()) {
      List<RexNode> after = new ArrayList<>();
      after.add(
          RexUtil.composeDisjunction(
              rex,
              Lists.transform(
                  ends, end -> compare(SqlStdOperatorTable.GREATER_THAN_OR_EQUAL, time, end))));
      first.ifPresent(
          start -> after.add(compare(SqlStdOperatorTable.GREATER_THAN_OR_EQUAL, time, start)));
      edge(builder, after);
    }
    builder.union(true, 1 + (first.isPresent() ? 1 : 0) + (ends.isEmpty() ? 0 : 1));
    PlainMerge.merge(builder, keys.size(), states, aggregate.measures());
  }

  private void windows(
      RelBuilder builder,
      Optional<RexNode> first,
      List<RexNode> ends,
      Map<String, RelDataType> knownTypes) {
    List<RexNode> tests = new ArrayList<>(Lists.transform(aggregate.lowerBounds(), this::atWindow));
    first
        .filter(any -> !fits.isEmpty())
        .ifPresent(
            start ->
                tests.add(compare(SqlStdOperatorTable.GREATER_THAN_OR_EQUAL, window(), start)));
    ends.forEach(end -> tests.add(compare(SqlStdOperatorTable.LESS_THAN, window(), end)));
    tests.addAll(conditions);
    List<RexNode> values = new ArrayList<>(keys);
    states.forEach(
        state ->
            values.add(column(state.digest(aggregate.scan()), state.type(rex.getTypeFactory()))));
    knownTypes.forEach(types::putIfAbsent);
    select(builder, rollUp.scan(builder.getCluster(), types), tests, values);
  }

  private void edge(RelBuilder builder, List<RexNode> times) {
    select(
        builder,
        aggregate.scan(),
        ImmutableList.copyOf(Iterables.concat(aggregate.bounds(), times, aggregate.conditions())),
        ImmutableList.copyOf(
            Iterables.concat(aggregate.keys(), Lists.transform(states, it -> it.ofRow(builder)))));
  }

  private void select(
      RelBuilder builder, RelNode table, List<RexNode> tests, List<RexNode> values) {
    List<String> names = new ArrayList<>();
    for (RexNode key : aggregate.keys()) {
      names.add(
          key instanceof RexInputRef ? Digests.column(digest(key)) : "key_" + (names.size() + 1));
    }
    states.forEach(state -> names.add(Digests.column(state.digest(aggregate.scan()))));
    builder.push(table).filter(tests).project(values, names, true);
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
    RexNode next =
        rex.makeCall(
            own.getType(),
            SqlStdOperatorTable.DATETIME_PLUS,
            List.of(
                own,
                rex.makeIntervalLiteral(
                    BigDecimal.valueOf(rollUp.grid().widthMillis()),
                    new SqlIntervalQualifier(TimeUnit.SECOND, null, SqlParserPos.ZERO))));
    return bound.isA(SqlKind.GREATER_THAN)
        ? next
        : choose(compare(SqlStdOperatorTable.EQUALS, own, limitOf(bound)), own, next);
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

  private RexNode choose(RexNode condition, RexNode then, RexNode otherwise) {
    return rex.makeCall(SqlStdOperatorTable.CASE, condition, then, otherwise);
  }

  private RexNode compare(SqlOperator comparison, RexNode left, RexNode right) {
    return rex.makeCall(comparison, left, right);
  }
}
