package io.asap.memo;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import io.asap.accuracy.Basis;
import io.asap.accuracy.Claim;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.EvidenceMode;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.RowFacts;
import io.asap.accuracy.Summarized;
import io.asap.accuracy.Target;
import io.asap.accuracy.Term;
import io.asap.contract.Conversion;
import io.asap.contract.ErrorBudget;
import io.asap.contract.ErrorContract;
import io.asap.contract.ProvenTerm;
import io.asap.contract.Prover;
import io.asap.family.Parameters;
import io.asap.rel.ResultKind;
import io.asap.rel.SummaryEstimate;
import io.asap.trait.ColumnMetrics;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Follows error through the memo: up from the readouts, to learn which columns can be approximate,
 * and down from the targets, to learn which metrics and sizes some query can use.
 *
 * <p>A tolerance gives one path all of a query's error, so it never rules out a feasible plan. The
 * paths are added up when the plan is selected. If evidence is missing, error is followed a second
 * time as if it were there, so that the candidates that wait for it are in the memo too.
 */
public final class ErrorFlow {
  private final Map<Reading, Set<Integer>> approximable = new HashMap<>();
  private final SetMultimap<Group, Want> wanted = LinkedHashMultimap.create();
  private final SetMultimap<Candidate, Doubt> doubts = LinkedHashMultimap.create();
  private final Map<Group, Summarized> summarized = new HashMap<>();
  private final Prover prover;
  private boolean lacksEvidence;
  private final Map<Column, ErrorBudget> tolerances = new HashMap<>();
  private final SetMultimap<Group, Parameters> usableSizes = LinkedHashMultimap.create();

  /** Why an operator cannot pass on error in a metric. */
  public record Doubt(ErrorMetric metric, Basis basis) {}

  private record Reading(Group group, ErrorMetric metric, EvidenceMode mode) {}

  private record Want(ColumnMetrics metrics, EvidenceMode mode) {}

  private record Column(Group group, int index, ErrorMetric metric) {}

  ErrorFlow(Memo memo) {
    prover = new Prover(memo.workload().evidence());
    wantAnswers(memo, EvidenceMode.PROVEN);
    lacksEvidence = doubts.values().stream().anyMatch(doubt -> doubt.basis().isOpen());
    if (lacksEvidence) {
      wantAnswers(memo, EvidenceMode.OPTIMISTIC);
    }
    for (Group group : memo.groups()) {
      for (Candidate member : group.members()) {
        if (member.rel() instanceof SummaryEstimate estimate) {
          for (Parameters size : estimate.family().sizes()) {
            if (refusal(member, size, EvidenceMode.OPTIMISTIC).isEmpty()) {
              use(member.inputs().get(0), size);
              lacksEvidence |= refusal(member, size, EvidenceMode.PROVEN).isPresent();
            }
          }
        }
      }
    }
  }

  private void wantAnswers(Memo memo, EvidenceMode mode) {
    for (int i = 0; i < memo.roots().size(); i++) {
      Group root = memo.roots().get(i);
      Target target = memo.workload().queries().get(i).target();
      Set<Integer> columns = approximable(root, target.metric(), mode);
      ErrorBudget tolerance = new ErrorBudget(target.error(), target.failureProbability());
      want(
          root,
          new Want(ColumnMetrics.of(Maps.toMap(columns, column -> target.metric())), mode),
          Maps.toMap(columns, column -> tolerance));
    }
  }

  /** Returns whether some bound or contract is open. */
  public boolean lacksEvidence() {
    return lacksEvidence;
  }

  /** Returns where an operator's contracts fall short for want of evidence. */
  public Set<Doubt> doubts(Candidate candidate) {
    return Collections.unmodifiableSet(doubts.get(candidate));
  }

  /**
   * Returns the metrics in which some query can use the result of an operator that passes error on.
   */
  public Set<ColumnMetrics> usableMetrics(Candidate candidate) {
    return wanted.get(candidate.group()).stream()
        .map(want -> contract(candidate, want.metrics(), want.mode()).outputs())
        .filter(metrics -> !metrics.isExact())
        .collect(toImmutableSet());
  }

  /** Returns whether some query can use the sketches of a group in a size. */
  public boolean isUsable(Group states, Parameters size) {
    return usableSizes.containsEntry(states, size);
  }

  /** Returns why no query can use the sketches of a group in a size. */
  public String whyUnusable(Group states, Parameters size) {
    return states.parents().stream()
        .flatMap(parent -> parent.members().stream())
        .filter(reader -> reader.inputs().contains(states))
        .flatMap(reader -> refusal(reader, size, EvidenceMode.OPTIMISTIC).stream())
        .findFirst()
        .orElse("no reading query could use this size");
  }

  /** Returns the error that a readout adds to each approximate column if it reads a size. */
  public Map<Integer, Claim<Guarantee>> bounds(Candidate readout, Parameters size) {
    if (!(readout.rel() instanceof SummaryEstimate)) {
      return Map.of();
    }
    Summarized data = data(readout);
    Claim<Guarantee> own = bound(readout, size);
    RowFacts result = prover.facts(readout.group().subset());
    ColumnMetrics metrics = readout.traits().metrics();
    return Maps.toMap(
        metrics.approximate().keySet(),
        column -> Conversion.of(own, metrics.get(column), data, result.column(column)));
  }

  /** Returns a readout's bound in its family's own metric. */
  public Claim<Guarantee> bound(Candidate readout, Parameters size) {
    SummaryEstimate estimate = (SummaryEstimate) readout.rel();
    return estimate.family().bound(size, estimate.statistic(), data(readout));
  }

  private Summarized data(Candidate readout) {
    return summarized.computeIfAbsent(
        readout.inputs().get(0), states -> prover.summarized(states.subset()));
  }

  /**
   * Returns why a readout cannot read sketches of a size, or nothing if that is at or above its
   * floor and its bound has the evidence that it needs.
   */
  Optional<String> refusal(Candidate readout, Parameters size, EvidenceMode mode) {
    if (readout.rel() instanceof SummaryEstimate && readout.traits().metrics().isExact()) {
      // It reads only the items of a top-k, so no column could carry an error or a chance of one.
      Claim<Guarantee> bound = bound(readout, size);
      return bound.value().failureProbability() > 0
          ? Optional.of("an exact result cannot rest on a bound that may fail")
          : bound.basis().reason().filter(reason -> !mode.accepts(bound.basis()));
    }
    for (Map.Entry<Integer, Claim<Guarantee>> column : bounds(readout, size).entrySet()) {
      Guarantee bound = column.getValue().value();
      Basis basis = column.getValue().basis();
      ErrorBudget tolerance =
          tolerances.get(new Column(readout.group(), column.getKey(), bound.metric()));
      if (tolerance == null) {
        return Optional.of("no query above can use " + bound.metric() + " error");
      } else if (!basis.isRejected() && !tolerance.admits(bound)) {
        Guarantee most =
            new Guarantee(bound.metric(), tolerance.error(), tolerance.failureProbability());
        return Optional.of(
            "below the floor: the loosest target needs it "
                + most.inWords()
                + (basis.isOpen()
                    ? "; its known errors already exceed that"
                    : "; it is only " + bound.inWords()));
      } else if (!mode.accepts(basis)) {
        return basis.reason();
      }
    }
    return Optional.empty();
  }

  /** Returns why an operator cannot yet pass on the error that it is offered with, if it cannot. */
  Optional<String> refusal(Candidate candidate, EvidenceMode mode) {
    ColumnMetrics metrics = candidate.traits().metrics();
    if (!lacksEvidence
        || candidate.rel() instanceof SummaryEstimate
        || contract(candidate, mode).outputs().equals(metrics)) {
      return Optional.empty();
    }
    return contract(candidate, EvidenceMode.OPTIMISTIC).links().values().stream()
        .flatMap(List::stream)
        .map(ProvenTerm::basis)
        .reduce(Basis.NONE, Basis::and)
        .reason()
        .or(() -> Optional.of("open: its approximate input waits for evidence"));
  }

  /** Returns how a candidate carries the error that it is offered with. */
  public ErrorContract contract(Candidate candidate, EvidenceMode mode) {
    return contract(candidate, candidate.traits().metrics(), mode);
  }

  private ErrorContract contract(Candidate candidate, ColumnMetrics metrics, EvidenceMode mode) {
    return ErrorContract.of(
        candidate.rel(),
        metrics,
        (input, column, metric) ->
            approximable(candidate.inputs().get(input), metric, mode).contains(column),
        prover,
        mode);
  }

  private Set<Integer> approximable(Group group, ErrorMetric metric, EvidenceMode mode) {
    if (metric == ErrorMetric.EXACT || group.kind() != ResultKind.ROWS) {
      return Set.of();
    }
    Reading reading = new Reading(group, metric, mode);
    Set<Integer> columns = approximable.get(reading);
    if (columns == null) {
      columns = new TreeSet<>();
      approximable.put(reading, columns);
      ColumnMetrics all =
          ColumnMetrics.of(
              Maps.toMap(ImmutableBitSet.range(group.rowType().getFieldCount()), column -> metric));
      for (Candidate member : group.members()) {
        ColumnMetrics outputs = member.traits().metrics();
        if (!(member.rel() instanceof SummaryEstimate)) {
          ErrorContract contract = contract(member, all, mode);
          contract.doubts().forEach(basis -> doubts.put(member, new Doubt(metric, basis)));
          outputs = contract.outputs();
        }
        columns.addAll(Maps.filterValues(outputs.approximate(), metric::equals).keySet());
      }
    }
    return columns;
  }

  private void want(Group group, Want want, Map<Integer, ErrorBudget> allowed) {
    ColumnMetrics metrics = want.metrics();
    if (metrics.isExact()) {
      return;
    }
    boolean changed = wanted.put(group, want);
    Map<Integer, ErrorBudget> loosest = new HashMap<>();
    for (Map.Entry<Integer, ErrorBudget> entry : allowed.entrySet()) {
      Column column = new Column(group, entry.getKey(), metrics.get(entry.getKey()));
      ErrorBudget before = tolerances.get(column);
      ErrorBudget after = tolerances.merge(column, entry.getValue(), ErrorBudget::loosest);
      changed |= !after.equals(before);
      loosest.put(entry.getKey(), after);
    }
    if (changed) {
      group.members().stream()
          .filter(member -> member.traits().metrics().isExact())
          .forEach(member -> wantInputs(member, want, loosest));
    }
  }

  private void wantInputs(Candidate member, Want want, Map<Integer, ErrorBudget> allowed) {
    ErrorContract contract = contract(member, want.metrics(), want.mode());
    for (int i = 0; i < member.inputs().size(); i++) {
      int input = i;
      Map<Integer, ErrorBudget> left = new HashMap<>();
      contract
          .terms()
          .forEach(
              (output, terms) ->
                  terms.stream()
                      .filter(term -> term.input() == input)
                      .collect(Collectors.groupingBy(Term::column))
                      .forEach(
                          (column, path) ->
                              left.merge(
                                  column,
                                  requireNonNull(allowed.get(output)).through(path),
                                  ErrorBudget::loosest)));
      want(member.inputs().get(input), new Want(contract.inputs().get(input), want.mode()), left);
    }
  }

  /** States reach a readout unchanged in size, so all below it need that size too. */
  private void use(Group group, Parameters size) {
    if (!group.sizes().isEmpty() && usableSizes.put(group, size)) {
      group.members().forEach(member -> member.inputs().forEach(input -> use(input, size)));
    }
  }
}
