package io.asap.plan;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import io.asap.accuracy.Claim;
import io.asap.accuracy.EvidenceMode;
import io.asap.accuracy.Guarantee;
import io.asap.coverage.SelectProject;
import io.asap.memo.Candidate;
import io.asap.memo.Demands;
import io.asap.memo.Group;
import io.asap.memo.Memo;
import io.asap.rel.ResultKind;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.selection.Problem;
import io.asap.trait.Lifetime;
import io.asap.workload.Query;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;

/** States the choice among a memo's physical candidates in numbers. */
final class ProblemBuilder {
  private final Memo memo;
  private final CostModel.Prices prices;
  private final EvidenceMode mode;
  private final Table<Candidate, Long, Problem.Hold> holds = HashBasedTable.create();

  ProblemBuilder(Memo memo, CostModel.Prices prices, EvidenceMode mode) {
    this.mode = mode;
    this.memo = memo;
    this.prices = prices;
  }

  Problem build() {
    List<Query> queries = memo.workload().queries();
    SourcePrices sources = new SourcePrices(prices);
    List<Candidate> options = memo.physical();
    Problem.Price fixed =
        options.stream()
            .map(candidate -> sources.charge(candidate.rel()))
            .reduce(Problem.Price.FREE, Problem.Price::plus);
    return new Problem(
        options.stream().map(this::option).toList(),
        IntStream.range(0, queries.size()).mapToObj(i -> goal(queries.get(i), i)).toList(),
        memo.workload().deployment().memoryBytes() - fixed.bytes(),
        fixed);
  }

  private Problem.Goal goal(Query query, int position) {
    return new Problem.Goal(
        query.name(),
        memo.edges().admissibleAnswers(position).stream().map(Candidate::id).toList(),
        query.target().error(),
        query.target().failureProbability());
  }

  private Problem.Option option(Candidate candidate) {
    ResultKind kind = candidate.group().kind();
    boolean holds =
        kind.isChain()
            || (kind == ResultKind.STREAM
                && (candidate.inputs().isEmpty()
                    || prices.holdsApart(candidate.rel(), Long.MAX_VALUE)));
    return new Problem.Option(
        holds ? holderLabel(candidate) : candidate.rel().getRelTypeName(),
        prices.of(candidate.rel()),
        holds ? prices.perMilliHeld(candidate.rel()) : Problem.Price.FREE,
        kind.isScheduled() && candidate.traits().lifetime() == Lifetime.NONE,
        IntStream.range(0, candidate.inputs().size())
            .mapToObj(input -> feeds(candidate, input))
            .toList(),
        memo.errors().contract(candidate, mode).terms());
  }

  private static String holderLabel(Candidate holder) {
    Group group = holder.group();
    if (holder.rel() instanceof SummaryTumblingWindowChain chain) {
      return chain.grid() + " windows of " + group.coverage().orElseThrow();
    }
    RelNode stream = holder.inputs().isEmpty() ? holder.rel() : holder.rel().getInput(0);
    return "raw rows of " + SelectProject.of(stream).table().orElseThrow().name();
  }

  private List<Problem.Feed> feeds(Candidate consumer, int input) {
    OptionalLong reach = Demands.heldMillis(consumer.rel(), consumer.traits());
    return memo.edges().admissibleProducers(consumer, input, mode).stream()
        .map(
            producer ->
                new Problem.Feed(
                    producer.id(),
                    prices.ofReading(producer.rel(), consumer.rel()),
                    reach.isPresent()
                        ? holds
                            .row(producer)
                            .computeIfAbsent(reach.getAsLong(), millis -> hold(producer, millis))
                        : null,
                    bounds(consumer, producer)))
        .toList();
  }

  private Map<Integer, Guarantee> bounds(Candidate consumer, Candidate producer) {
    Map<Integer, Claim<Guarantee>> bounds =
        memo.errors().bounds(consumer, producer.traits().parameters());
    return bounds.isEmpty()
        ? Map.of()
        : ImmutableMap.copyOf(Maps.transformValues(bounds, Claim::value));
  }

  /** A query-time stream is only a view: the scan or its filter holds the rows. */
  private Problem.Hold hold(Candidate producer, long reachMillis) {
    Candidate holder = producer;
    while (holder.group().kind() == ResultKind.STREAM
        && !holder.inputs().isEmpty()
        && !prices.holdsApart(holder.rel(), reachMillis)) {
      RelNode below = holder.inputs().get(0).definition().rel();
      holder =
          memo.edges().admissibleProducers(holder, 0).stream()
              .filter(view -> view.rel().getInputs().equals(below.getInputs()))
              .findAny()
              .orElseThrow();
    }
    return new Problem.Hold(holder.id(), prices.paidMillis(holder.rel(), reachMillis));
  }
}
