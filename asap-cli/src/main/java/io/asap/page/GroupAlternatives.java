package io.asap.page;

import com.google.common.collect.Streams;
import io.asap.family.Parameters;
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
import java.util.Set;

/** Says of the candidates in each node's group why they are not in the node's place. */
final class GroupAlternatives {
  /** Costs that differ by less than this share are a tie. */
  private static final double TIE = 1e-6;

  private static final double UNKNOWN = Double.POSITIVE_INFINITY;

  private final Memo memo;
  private final List<Candidate> candidates;
  private final Wiring wiring;
  private final Price total;
  private final Plan plan;
  private final Map<Integer, Integer> optionOfNode = new HashMap<>();

  /** What became of a candidate, in the order of showing. */
  enum Verdict {
    CHOSEN,
    /** It would do, and the search stopped before finding that it is cheaper. */
    MISSED,
    /** It would cost no more, but would break a target or a budget. */
    RULED_OUT,
    TIED,
    DEARER,
    /** It does not fit between its neighbours. */
    REJECTED
  }

  /**
   * A candidate in a node's place.
   *
   * @param cost that of the chosen one as {@link WhatIfCosting} has it, plus what the plan would
   *     cost more with this one; infinite if nothing can feed it
   * @param reason empty unless it is ruled out or rejected
   */
  record Rival(Candidate candidate, Verdict verdict, double cost, String reason) {}

  /** Takes any plan of the workload. Only the one that the planning selects has rivals. */
  GroupAlternatives(Planning planning, Plan plan) {
    this.memo = planning.memo();
    this.candidates = memo.physical();
    this.wiring = new Wiring(planning.problem(), planning.selection());
    this.total = wiring.price();
    this.plan = plan;
    // The baseline, where it wins, is not made of the memo's candidates.
    if (!plan.nodes().equals(planning.baseline().nodes())
        && areAlike(plan, planning.plan(planning.selection()))) {
      Streams.forEachPair(
          plan.queries().stream(),
          wiring.selection.answers().stream(),
          (query, answer) -> match(query.node(), answer));
    }
  }

  /** Returns whether two plans have the same operators, whatever their prices. */
  static boolean areAlike(Plan one, Plan other) {
    return shapeOf(one).equals(shapeOf(other));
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
    private final Place place;
    private final Map<Parameters, Resizing> resizings = new HashMap<>();
    private final Map<Resizing, Place> resizedPlaces = new HashMap<>();

    Contest(int chosen) {
      this.chosen = chosen;
      this.place = new Place(wiring, chosen, total, Set.of());
    }

    Rival judge(Candidate rival) {
      if (rival.id() == chosen) {
        return new Rival(rival, Verdict.CHOSEN, place.toBeat.cost(), "");
      }
      Parameters size = rival.traits().parameters();
      if (size.equals(candidates.get(chosen).traits().parameters()) || place.isReadable(rival)) {
        return judge(rival, place);
      }
      // A sketch of another size is judged with its readers at that size.
      Resizing resizing =
          resizings.computeIfAbsent(size, unused -> new Resizing(wiring, candidates, chosen, size));
      if (!resizing.lacking().isEmpty()) {
        return resizing.lacking().stream()
            .flatMap(member -> whyNot(member, size).stream())
            .findFirst()
            .map(reason -> new Rival(rival, Verdict.REJECTED, UNKNOWN, reason))
            .orElseGet(() -> judge(rival, place));
      }
      Use refusal = resizing.refusal().orElse(null);
      if (refusal != null) {
        Candidate read = candidates.get(resizing.twin(refusal.feed().producer()));
        Use resized = new Use(resizing.twin(refusal.reader()), refusal.position(), refusal.feed());
        return new Rival(rival, Verdict.REJECTED, UNKNOWN, place.cannotRead(resized, read));
      }
      return judge(rival, resizedPlaces.computeIfAbsent(resizing, this::placeAfter));
    }

    /** Returns why the size was pruned for an operator that shares the states. */
    private Optional<String> whyNot(Candidate member, Parameters size) {
      return member.group().pruned().stream()
          .filter(pruned -> pruned.variant().equals(size.toString()))
          .findFirst()
          .map(
              pruned ->
                  "%s shares the states and cannot use this size (%s)"
                      .formatted(member.group().queries().get(0).name(), pruned.reason()));
    }

    private Place placeAfter(Resizing resizing) {
      Wiring resized = resizing.wiring();
      return new Place(resized, resizing.twin(chosen), resized.price(), resizing.queries());
    }

    private Rival judge(Candidate rival, Place at) {
      Price price = at.swap.price(rival.id()).orElse(null);
      double more =
          price == null
              ? UNKNOWN
              : (at.total.cost() - total.cost()) + (price.cost() - at.toBeat.cost());
      double cost = place.toBeat.cost() + more;
      double tie = TIE * place.toBeat.cost();
      Optional<String> objection = at.readersObjection(rival);
      if (objection.isPresent() || price == null) {
        String reason = objection.orElse("nothing that it admits as input can run in this plan");
        return new Rival(rival, Verdict.REJECTED, cost, reason);
      } else if (more > tie) {
        return new Rival(rival, Verdict.DEARER, cost, "");
      }
      double moreBytes = (at.total.bytes() - total.bytes()) + (price.bytes() - at.toBeat.bytes());
      return limit(rival, moreBytes, at)
          .map(reason -> new Rival(rival, Verdict.RULED_OUT, cost, reason))
          .orElse(new Rival(rival, more < -tie ? Verdict.MISSED : Verdict.TIED, cost, ""));
    }

    /** Returns the target or the budget that a cheap candidate would break. */
    private Optional<String> limit(Candidate rival, double moreBytes, Place at) {
      if (!Audit.isWithin(plan.bytes() + moreBytes, plan.deployment().memoryBytes())) {
        return Optional.of("the plan would exceed the memory budget");
      }
      boolean losesExactness =
          plan.gap() == 0
              && candidates.get(chosen).traits().metrics().approximate().isEmpty()
              && !rival.traits().metrics().approximate().isEmpty();
      return at.swap
          .fault(rival.id(), at.changedQueries)
          .or(
              () ->
                  Optional.of("it saves too little to give up an exact answer")
                      .filter(reason -> losesExactness));
    }
  }

  /** The place of one option in the selection, or in the selection with a sketch resized. */
  private final class Place {
    final WhatIfCosting swap;
    final Price toBeat;
    final Price total;
    final Set<Integer> changedQueries;
    private final Wiring around;
    private final int option;
    private final Map<Use, List<Edge>> edges = new HashMap<>();

    Place(Wiring around, int option, Price total, Set<Integer> changedQueries) {
      this.around = around;
      this.option = option;
      this.total = total;
      this.changedQueries = changedQueries;
      this.swap = new WhatIfCosting(around, option);
      this.toBeat = swap.price(option).orElseThrow();
    }

    boolean isReadable(Candidate rival) {
      return refusalOf(rival).isEmpty();
    }

    private Optional<Use> refusalOf(Candidate rival) {
      return around.uses(option).stream()
          .filter(use -> around.feed(use.reader(), use.position(), rival.id()) == null)
          .findFirst();
    }

    Optional<String> readersObjection(Candidate rival) {
      Optional<Use> refusal = refusalOf(rival);
      if (refusal.isPresent()) {
        return Optional.of(cannotRead(refusal.get(), rival));
      }
      int readers = around.uses(option).size() + (swap.stays(rival.id()) ? 1 : 0);
      return readers > 1 && around.option(rival.id()).singleReader()
          ? Optional.of("a result that is not kept has one reader, and this would have " + readers)
          : Optional.empty();
    }

    String cannotRead(Use use, Candidate rival) {
      String reader =
          use.isAnswer()
              ? "the query"
              : "the " + Operators.name(candidates.get(use.reader()).rel()) + " after it";
      return reader + " cannot read it" + why(use, rival).map(why -> ": " + why).orElse("");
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
  }
}
