package io.asap.contract;

import com.google.common.collect.ImmutableSet;
import io.asap.accuracy.Basis;
import io.asap.accuracy.Claim;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.EvidenceMode;
import io.asap.accuracy.RowFacts;
import io.asap.accuracy.UpperBounds;
import io.asap.function.Statistic;
import io.asap.rel.PartitionedSort;
import io.asap.rel.Subquery;
import io.asap.rel.UniqueCheck;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Follows an operator's output columns back to its input columns. An input column that is read in a
 * way that no contract covers is <em>pinned</em>: it must be exact.
 */
final class ErrorPropagation {
  private final RelNode rel;
  private final ErrorContract.Inputs available;
  private final Prover prover;
  private final EvidenceMode mode;
  private final Set<Basis> doubts = new LinkedHashSet<>();
  private final Set<Integer> sortKeys = new HashSet<>();
  private final Set<Column> pinned = new HashSet<>();
  private final Map<Column, ErrorMetric> carried = new HashMap<>();

  private record Column(int input, int index) {}

  ErrorPropagation(RelNode rel, ErrorContract.Inputs available, Prover prover, EvidenceMode mode) {
    this.prover = prover;
    this.mode = mode;
    this.rel = rel;
    this.available = available;
    if (rel instanceof Filter filter) {
      pin(filter.getCondition());
    } else if (rel instanceof Join join) {
      pin(join.getCondition());
    } else if (rel instanceof Sort sort) {
      sortKeys.addAll(sort.getCollation().getKeys());
    } else if (rel instanceof PartitionedSort sort) {
      sort.partition().forEach(this::pin);
      sortKeys.addAll(sort.order().getKeys());
      pin(sort.limit());
    } else if (rel instanceof UniqueCheck check) {
      check.keys().forEach(this::pin);
    } else if (rel instanceof Aggregate aggregate) {
      aggregate.getGroupSet().forEach(this::pin);
    }
  }

  int pinnedCount() {
    return pinned.size();
  }

  Set<Basis> doubts() {
    return ImmutableSet.copyOf(doubts);
  }

  RowFacts inputFacts() {
    return prover.facts(rel.getInput(0));
  }

  /** Multiplies terms by a factor. If the evidence does not bear it out, pins what they read. */
  List<ProvenTerm> scale(List<ProvenTerm> links, Claim<Double> factor) {
    if (links.isEmpty() || accepts(factor.basis())) {
      return links.stream().map(link -> link.times(factor)).toList();
    }
    links.forEach(link -> pinned.add(new Column(link.term().input(), link.term().column())));
    return List.of();
  }

  private boolean accepts(Basis basis) {
    boolean accepted = mode.accepts(basis);
    if (!accepted) {
      doubts.add(basis);
    }
    return accepted;
  }

  /** Returns the terms that bound an output column's error; none if it is exact. */
  List<ProvenTerm> terms(int column, ErrorMetric metric) {
    if (rel instanceof Project project) {
      return new ArithmeticContracts(this, metric).terms(project.getProjects().get(column));
    } else if (rel instanceof Aggregate aggregate) {
      int measure = column - aggregate.getGroupCount();
      return measure < 0
          ? List.of()
          : measure(aggregate, aggregate.getAggCallList().get(measure), metric);
    } else if (rel instanceof Union union && union.all) {
      return IntStream.range(0, union.getInputs().size())
          .boxed()
          .flatMap(input -> copy(new Column(input, column), metric).stream())
          .toList();
    } else if (rel instanceof Subquery subquery) {
      boolean isTime = column == subquery.getInput().getRowType().getFieldCount();
      return isTime ? List.of() : copy(column, metric);
    } else if (rel instanceof Filter
        || rel instanceof Join
        || rel instanceof Sort
        || rel instanceof PartitionedSort
        || rel instanceof UniqueCheck) {
      return copy(column, metric);
    }
    return List.of();
  }

  private List<ProvenTerm> measure(Aggregate aggregate, AggregateCall call, ErrorMetric metric) {
    Statistic statistic = Statistic.of(call).orElse(null);
    boolean picks = statistic == Statistic.Plain.MIN || statistic == Statistic.Plain.MAX;
    // An average in an exact type is rounded, and so is any sum of REALs.
    boolean adds =
        ScalarFacts.isDouble(call.getType())
            ? statistic == Statistic.Plain.SUM || statistic == Statistic.Plain.AVG
            : statistic == Statistic.Plain.SUM && SqlTypeUtil.isExactNumeric(call.getType());
    if ((picks || adds) && metric.boundsValue() && Aggregate.isSimple(aggregate)) {
      int argument = call.getArgList().get(0);
      List<ProvenTerm> links = copy(argument, metric);
      if (links.isEmpty()) {
        return links;
      }
      Claim<Double> count = inputFacts().rowsPer(aggregate.getGroupSet());
      if (adds && metric == ErrorMetric.RELATIVE) {
        links = scale(links, new Claim<>(1.0, inputFacts().column(argument).range().oneSigned()));
      } else if (statistic == Statistic.Plain.SUM) {
        links = scale(links, UpperBounds.finite(count, "the number of values in a sum"));
      }
      Claim<Double> values = accepts(count.basis()) ? count : UpperBounds.NONE;
      return links.stream().map(link -> link.over(values)).toList();
    }
    call.getArgList().forEach(this::pin);
    call.getCollation().getKeys().forEach(this::pin);
    if (call.hasFilter()) {
      pin(call.filterArg);
    }
    return List.of();
  }

  /** Returns the term for passing on a column, numbered through all inputs as a join's are. */
  List<ProvenTerm> copy(int position, ErrorMetric metric) {
    return copy(columnAt(position), metric);
  }

  private List<ProvenTerm> copy(Column column, ErrorMetric metric) {
    if (metric == ErrorMetric.EXACT || carried.computeIfAbsent(column, first -> metric) != metric) {
      pinned.add(column);
    } else if (metric == ErrorMetric.FREQUENCY
        ? !TopKContract.passThrough(rel)
        : sortKeys.contains(column.index())) {
      pinned.add(column);
    }
    return !pinned.contains(column) && available.mayErr(column.input(), column.index(), metric)
        ? List.of(ProvenTerm.copy(column.input(), column.index()))
        : List.of();
  }

  /** Pins what an expression reads. An estimate is NULL just when its true value is. */
  void pin(RexNode node) {
    if (node instanceof RexCall call && !(call instanceof RexOver)) {
      boolean testsForNull = call.isA(SqlKind.IS_NULL) || call.isA(SqlKind.IS_NOT_NULL);
      if (!testsForNull || !(call.getOperands().get(0) instanceof RexInputRef)) {
        call.getOperands().forEach(this::pin);
      }
    } else {
      RelOptUtil.InputFinder.bits(node).forEach(this::pin);
    }
  }

  private void pin(int position) {
    pinned.add(columnAt(position));
  }

  private Column columnAt(int position) {
    int left = rel.getInput(0).getRowType().getFieldCount();
    return position < left ? new Column(0, position) : new Column(1, position - left);
  }
}
