package io.asap.page;

import com.google.common.collect.Streams;
import io.asap.accuracy.Guarantee;
import io.asap.memo.Candidate;
import io.asap.memo.Edge;
import io.asap.memo.Memo;
import io.asap.page.Wiring.Use;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.Planning;
import io.asap.rel.Operators;
import io.asap.selection.Audit;
import io.asap.selection.Problem.Price;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says of the candidates in each node's group why they are not in the node's place. */
final class GroupAlternatives {
  /** Costs that differ by less than this share are a tie. */
  private static final double TIE = 1e-6;

  private static final Pattern LONG_NUMBER = Pattern.compile("\\b\\d+\\.\\d{6,}(E-?\\d+)?");

  private final Memo memo;
  private final List<Candidate> candidates;
  private final Wiring wiring;
  private final Plan plan;
  private final double spareBytes;
  private final Map<Integer, Integer> optionOfNode = new HashMap<>();

  /** What became of a candidate, in the order of showing. */
  enum Verdict {
    CHOSEN,
    /** It would do, and the search stopped before finding that it is cheaper. */
    MISSED,
    TIED,
    DEARER,
    REJECTED
  }

  /**
   * A candidate in a node's place.
   *
   * @param price as {@link WhatIfCosting} has it; null if nothing can feed the candidate
   * @param reason empty unless it is rejected
   */
  record Rival(Candidate candidate, Verdict verdict, @Nullable Price price, String reason) {
    double cost() {
      return price == null ? Double.POSITIVE_INFINITY : price.cost();
    }
  }

  /** Takes any plan of the workload. Only the one that the planning selects has rivals. */
  GroupAlternatives(Planning planning, Plan plan) {
    this.memo = planning.memo();
    this.candidates = memo.physical();
    this.wiring = new Wiring(planning.problem(), planning.selection());
    this.plan = plan;
    this.spareBytes = plan.deployment().memoryBytes() - plan.bytes();
    // The baseline, where it wins, is not made of the memo's candidates.
    if (!plan.nodes().equals(planning.baseline().nodes())
        && shapeOf(plan).equals(shapeOf(planning.plan(planning.selection())))) {
      Streams.forEachPair(
          plan.queries().stream(),
          wiring.selection.answers().stream(),
          (query, answer) -> match(query.node(), answer));
    }
  }

  private static List<String> shapeOf(Plan plan) {
    return plan.nodes().stream()
        .map(node -> Operators.describe(node.rel()) + node.inputs() + node.queries())
        .toList();
  }

  private void match(int node, int option) {
    if (optionOfNode.put(node, option) == null) {
      Streams.forEachPair(
          plan.nodes().get(node).inputs().stream(), wiring.producers(option).stream(), this::match);
    }
  }

  /** Returns a node's own candidate, then the others by verdict and cost; none for the baseline. */
  List<Rival> of(PlanNode node) {
    Integer chosen = optionOfNode.get(node.id());
    if (chosen == null) {
      return List.of();
    }
    Contest contest = new Contest(chosen);
    return candidates.get(chosen).group().physical().stream()
        .map(contest::judge)
        .sorted(Comparator.comparing(Rival::verdict).thenComparingDouble(Rival::cost))
        .toList();
  }

  /** The candidates of a group against the one that was chosen. */
  private final class Contest {
    private final int chosen;
    private final WhatIfCosting swap;
    private final Price toBeat;
    private final Map<Use, List<Edge>> edges = new HashMap<>();

    Contest(int chosen) {
      this.chosen = chosen;
      this.swap = new WhatIfCosting(wiring, chosen);
      this.toBeat = swap.price(chosen).orElseThrow();
    }

    Rival judge(Candidate rival) {
      if (rival.id() == chosen) {
        return new Rival(rival, Verdict.CHOSEN, toBeat, "");
      }
      Price price = swap.price(rival.id()).orElse(null);
      Optional<String> objection = readersObjection(rival);
      if (objection.isPresent() || price == null) {
        String reason = objection.orElse("nothing that it admits as input can run in this plan");
        return new Rival(rival, Verdict.REJECTED, price, reason);
      } else if (price.cost() > toBeat.cost() * (1 + TIE)) {
        return new Rival(rival, Verdict.DEARER, price, "");
      }
      Verdict verdict = price.cost() < toBeat.cost() * (1 - TIE) ? Verdict.MISSED : Verdict.TIED;
      return limit(rival, price)
          .map(reason -> new Rival(rival, Verdict.REJECTED, price, reason))
          .orElse(new Rival(rival, verdict, price, ""));
    }

    private Optional<String> readersObjection(Candidate rival) {
      for (Use use : wiring.uses(chosen)) {
        if (wiring.feed(use.reader(), use.position(), rival.id()) == null) {
          return Optional.of(
              reader(use) + " cannot read it" + why(use, rival).map(r -> ": " + r).orElse(""));
        }
      }
      int readers = wiring.uses(chosen).size() + (swap.stays(rival.id()) ? 1 : 0);
      return readers > 1 && wiring.option(rival.id()).singleReader()
          ? Optional.of("a result that is not kept has one reader, and this would have " + readers)
          : Optional.empty();
    }

    private String reader(Use use) {
      return use.isAnswer()
          ? "the query"
          : "the " + Operators.name(candidates.get(use.reader()).rel()) + " after it";
    }

    private Optional<String> why(Use use, Candidate rival) {
      if (use.isAnswer()) {
        return memo.edges().answerRejection(use.position(), rival);
      }
      return edges
          .computeIfAbsent(use, u -> memo.edges().into(candidates.get(u.reader()), u.position()))
          .stream()
          .filter(edge -> edge.producer().equals(rival))
          .findFirst()
          .flatMap(edge -> edge.logicalRejection().or(edge::physicalRejection));
    }

    /** Returns the target or the budget that a cheap candidate would break. */
    private Optional<String> limit(Candidate rival, Price price) {
      if (!Audit.isWithin(price.bytes(), toBeat.bytes() + spareBytes)) {
        return Optional.of("the plan would exceed the memory budget");
      }
      boolean losesExactness =
          plan.gap() == 0
              && candidates.get(chosen).traits().metrics().approximate().isEmpty()
              && !rival.traits().metrics().approximate().isEmpty();
      return swap.fault(rival.id())
          .or(
              () ->
                  Optional.of("it saves too little to give up an exact answer")
                      .filter(reason -> losesExactness))
          .map(
              fault ->
                  LONG_NUMBER
                      .matcher(fault)
                      .replaceAll(number -> Guarantee.brief(Double.parseDouble(number.group()))));
    }
  }
}
