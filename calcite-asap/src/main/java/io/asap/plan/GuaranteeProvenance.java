package io.asap.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import io.asap.accuracy.Basis;
import io.asap.accuracy.EvidenceMode;
import io.asap.accuracy.Guarantee;
import io.asap.contract.ProvenTerm;
import io.asap.family.Parameters;
import io.asap.function.Statistic;
import io.asap.memo.Candidate;
import io.asap.memo.ErrorFlow;
import io.asap.memo.Memo;
import io.asap.rel.SummaryEstimate;
import io.asap.selection.Audit;
import io.asap.selection.Selection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The evidence that the guarantees of a selected operator rest on, including that of its inputs.
 *
 * @param quantiles per column with rank error, the least and greatest quantile that it may hold
 */
record GuaranteeProvenance(Basis basis, Map<Integer, Range<Double>> quantiles) {
  static final GuaranteeProvenance NONE = new GuaranteeProvenance(Basis.NONE, Map.of());

  /** Finds the provenance of the operators of one selection. */
  static final class Finder {
    /** Stands for an operator's choice of rows, in place of a column. */
    private static final int ROWS = -1;

    private final ErrorFlow errors;
    private final List<Candidate> options;
    private final Selection selection;
    private final Audit audit;
    private final EvidenceMode mode;
    private final Map<Column, GuaranteeProvenance> found = new HashMap<>();

    private record Column(int option, int index) {}

    Finder(Memo memo, Selection selection, Audit audit, EvidenceMode mode) {
      this.errors = memo.errors();
      this.options = memo.physical();
      this.selection = selection;
      this.audit = audit;
      this.mode = mode;
    }

    GuaranteeProvenance of(int option) {
      return audit.errors(option).keySet().stream()
          .map(column -> of(option, column))
          .reduce(GuaranteeProvenance::and)
          .orElse(NONE)
          .and(ofRows(option));
    }

    /** An exact result may rest on evidence too, if a sketch chose the rows that it is made of. */
    private GuaranteeProvenance ofRows(int option) {
      List<Integer> producers = requireNonNull(selection.producers().get(option));
      Candidate candidate = options.get(option);
      Basis own =
          candidate.rel() instanceof SummaryEstimate
              ? errors.bound(candidate, size(producers)).basis()
              : Basis.NONE;
      return memoized(
          new Column(option, ROWS),
          () ->
              new GuaranteeProvenance(
                  producers.stream().map(producer -> of(producer).basis()).reduce(own, Basis::and),
                  Map.of()));
    }

    private Parameters size(List<Integer> producersOfReadout) {
      return options.get(producersOfReadout.get(0)).traits().parameters();
    }

    private GuaranteeProvenance of(int option, int column) {
      return memoized(new Column(option, column), () -> derive(option, column));
    }

    private GuaranteeProvenance memoized(Column column, Supplier<GuaranteeProvenance> derive) {
      GuaranteeProvenance provenance = found.get(column);
      if (provenance == null) {
        provenance = derive.get();
        found.put(column, provenance);
      }
      return provenance;
    }

    private GuaranteeProvenance derive(int option, int column) {
      Candidate candidate = options.get(option);
      List<Integer> producers = requireNonNull(selection.producers().get(option));
      if (candidate.rel() instanceof SummaryEstimate estimate) {
        return new GuaranteeProvenance(
            requireNonNull(errors.bounds(candidate, size(producers)).get(column)).basis(),
            estimate.statistic() instanceof Statistic.Quantile quantile
                ? Map.of(column, Range.singleton(quantile.fraction()))
                : Map.of());
      }
      GuaranteeProvenance sum = NONE;
      for (ProvenTerm link :
          errors.contract(candidate, mode).links().getOrDefault(column, List.of())) {
        int producer = producers.get(link.term().input());
        int read = link.term().column();
        Guarantee input = audit.errors(producer).get(read);
        if (input != null) {
          Range<Double> quantiles = of(producer, read).quantiles().get(read);
          sum =
              sum.and(
                  new GuaranteeProvenance(
                      link.basisFor(input),
                      quantiles == null ? Map.of() : Map.of(column, quantiles)));
        }
      }
      return sum;
    }
  }

  private GuaranteeProvenance and(GuaranteeProvenance other) {
    Map<Integer, Range<Double>> both = new HashMap<>(quantiles);
    other.quantiles.forEach((column, range) -> both.merge(column, range, Range::span));
    return new GuaranteeProvenance(basis.and(other.basis), both);
  }
}
