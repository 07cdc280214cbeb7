package io.asap.contract;

import com.google.common.collect.ImmutableSet;
import io.asap.accuracy.Basis;
import io.asap.accuracy.Claim;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.EvidenceMode;
import io.asap.accuracy.RowFacts;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlKind;

/**
 * Follows an operator's output columns back to its input columns. An input column that is read in a
 * way that no contract covers is <em>pinned</em>: it must be exact.
 */
public final class ErrorPropagation {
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

  boolean accepts(Basis basis) {
    boolean accepted = mode.accepts(basis);
    if (!accepted) {
      doubts.add(basis);
    }
    return accepted;
  }

  /** Notes that the operator orders its rows by some columns. */
  void sortBy(RelCollation order) {
    sortKeys.addAll(order.getKeys());
  }

  /** Returns the terms for passing on the same column of every input. */
  List<ProvenTerm> copyAll(int column, ErrorMetric metric) {
    return IntStream.range(0, rel.getInputs().size())
        .boxed()
        .flatMap(input -> copy(new Column(input, column), metric).stream())
        .toList();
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

  void pin(int position) {
    pinned.add(columnAt(position));
  }

  private Column columnAt(int position) {
    int left = rel.getInput(0).getRowType().getFieldCount();
    return position < left ? new Column(0, position) : new Column(1, position - left);
  }
}
