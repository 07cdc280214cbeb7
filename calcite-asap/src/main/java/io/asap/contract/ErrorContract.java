package io.asap.contract;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.asap.accuracy.Basis;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.EvidenceMode;
import io.asap.accuracy.Term;
import io.asap.trait.ColumnMetrics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.calcite.rel.RelNode;

/**
 * How one operator carries error from its inputs to its outputs.
 *
 * @param outputs the metric of each approximate output column
 * @param links per approximate output column, the terms whose sum bounds its error
 * @param inputs per input, the columns that may be approximate and in which metric
 * @param doubts the bases of the terms that were left out, or widened, for want of evidence
 */
public record ErrorContract(
    ColumnMetrics outputs,
    Map<Integer, List<ProvenTerm>> links,
    List<ColumnMetrics> inputs,
    Set<Basis> doubts) {
  /** Says which input columns can be had with some error. */
  @FunctionalInterface
  public interface Inputs {
    boolean mayErr(int input, int column, ErrorMetric metric);
  }

  /**
   * Returns the contract under which as many as possible of the wanted columns are approximate. A
   * column that a key, a predicate or an exact output reads stays exact, and so may what follows
   * from it.
   */
  public static ErrorContract of(
      RelNode rel, ColumnMetrics wanted, Inputs available, Prover prover, EvidenceMode mode) {
    if (wanted.isExact()) {
      List<ColumnMetrics> inputs = Collections.nCopies(rel.getInputs().size(), wanted);
      return new ErrorContract(wanted, Map.of(), inputs, Set.of());
    }
    List<Map<Integer, ErrorMetric>> demands = new ArrayList<>();
    rel.getInputs().forEach(input -> demands.add(new HashMap<>()));
    Map<Integer, List<ProvenTerm>> links = new TreeMap<>();

    ErrorPropagation propagation = new ErrorPropagation(rel, available, prover, mode);
    OperatorContracts.Outputs outputs = prover.contracts.of(rel, propagation);
    int pinned;
    do {
      pinned = propagation.pinnedCount();
      for (int column = 0; column < rel.getRowType().getFieldCount(); column++) {
        links.put(column, outputs.terms(column, wanted.get(column)));
      }
    } while (propagation.pinnedCount() > pinned);

    links.values().removeIf(List::isEmpty);
    links.forEach(
        (column, sum) ->
            sum.stream()
                .map(ProvenTerm::term)
                .forEach(term -> demands.get(term.input()).put(term.column(), wanted.get(column))));
    return new ErrorContract(
        ColumnMetrics.of(Maps.toMap(links.keySet(), wanted::get)),
        ImmutableMap.copyOf(links),
        demands.stream().map(ColumnMetrics::of).toList(),
        propagation.doubts());
  }

  /** Returns the terms of each approximate output column, without their evidence. */
  public Map<Integer, List<Term>> terms() {
    return Maps.toMap(
        links.keySet(),
        column -> requireNonNull(links.get(column)).stream().map(ProvenTerm::term).toList());
  }
}
