package io.asap.runtime.shard;

import static com.google.common.base.Preconditions.checkState;

import io.asap.function.EvaluationException;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.runtime.Answer;
import io.asap.runtime.Membership;
import io.asap.runtime.Outcome;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.ScoreErrors;
import io.asap.runtime.batch.Bytes;
import io.asap.runtime.dataflow.Dataflow;
import io.asap.runtime.dataflow.Substitutes;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.operator.RowOperator;
import io.asap.runtime.operator.StateOperator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.DataContexts;

/**
 * Joins the shards' parts, and runs the nodes above a {@link DistributedPlan}. It keeps nothing
 * between calls.
 */
public final class FinalStage {
  private final DistributedPlan cut;
  private final PlanRuntime runtime;
  private List<Part> parts = List.of();

  public FinalStage(DistributedPlan cut) {
    this.cut = cut;
    this.runtime =
        new PlanRuntime(
            cut.finisherPlan(),
            DataContexts.EMPTY,
            new Substitutes() {
              @Override
              public Optional<RowOperator> rows(PlanNode node, Dataflow earlier) {
                return cut.isSent(node)
                    ? Optional.of(Exchange.receiveRows(node, cut.placement(), shares(node)))
                    : Optional.empty();
              }

              @Override
              public Optional<StateOperator> states(PlanNode node) {
                return cut.isSent(node)
                    ? Optional.of(Exchange.receiveStates(node, shares(node)))
                    : Optional.empty();
              }
            });
  }

  private Exchange.Shares shares(PlanNode node) {
    return context -> {
      Part.Place place = new Part.Place(node.id(), context.evaluationTime());
      // A shard that has not begun yet sends only what single evaluations need.
      List<Part.Share> shares =
          parts.stream().flatMap(part -> Stream.ofNullable(part.shares().get(place))).toList();
      checkState(!shares.isEmpty(), "no shard sent %s", place);
      shares.forEach(share -> context.reads().include(share.trace()));
      return shares.stream().map(Part.Share::open).toList();
    };
  }

  /** Answers the queries that are due, given every part of one group and time in shard order. */
  public List<Outcome> finish(long time, List<byte[]> sent) {
    parts = sent.stream().map(part -> Part.read(Bytes.open(part))).toList();
    Map<Integer, long[]> counts = new TreeMap<>();
    for (Part part : parts) {
      part.counts().forEach((query, its) -> counts.merge(query, its, FinalStage::sum));
    }
    try {
      return counts.entrySet().stream()
          .map(due -> answer(cut.plan().queries().get(due.getKey()), time, due.getValue()))
          .toList();
    } finally {
      parts = List.of();
      runtime.dataflow().endSharing();
    }
  }

  private static long[] sum(long[] first, long[] second) {
    return IntStream.range(0, first.length).mapToLong(i -> first[i] + second[i]).toArray();
  }

  private Outcome answer(PlannedQuery query, long time, long[] counts) {
    String name = query.query().name();
    try {
      ExecutionContext context = runtime.dataflow().begin(time);
      List<Object[]> rows = runtime.dataflow().rows(query.node()).rows(context);
      runtime.facts().warn(name, counts, context.reads());
      return new Outcome(name, time, context.reads().answer(rows), Optional.empty());
    } catch (EvaluationException e) {
      Answer none = new Answer(List.of(), List.of(), Membership.EXACT, ScoreErrors.NONE);
      return new Outcome(name, time, none, Optional.of(String.valueOf(e.getMessage())));
    }
  }
}
