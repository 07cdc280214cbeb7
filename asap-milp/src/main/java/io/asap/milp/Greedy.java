package io.asap.milp;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import io.asap.milp.Draft.Pick;
import io.asap.selection.Audit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Builds a selection one query at a time, and then replans each query against the others while that
 * saves anything. It can miss a selection that exists, and it ignores the memory budget.
 */
final class Greedy {
  private static final int MAX_PASSES = 4;

  /** How many edges one search may try, since backtracking can take exponential time. */
  private static final int MAX_STEPS = 2_000;

  private static final double TIE = 1 + 1e-6;

  /** The largest share of a price by which two trees may differ and yet count as tied. */
  private static final double MAX_BLUR = 2e-3;

  private final Graph graph;
  private final Draft draft;
  private final boolean[] onPath;
  private final double[] estimates;

  /** Per node, the pricing in which its estimate was made. */
  private final int[] estimatedIn;

  private final List<Pick> answers = new ArrayList<>();
  private @Nullable Unfolding guide;
  private double blur;
  private boolean exactOnly;
  private int steps;
  private int pricing;

  /** Prepares one run, in which each byte adds {@code bytePrice} to the cost. */
  Greedy(Graph graph, double bytePrice) {
    this.graph = graph;
    this.draft = new Draft(graph, bytePrice);
    this.onPath = new boolean[graph.nodes().size()];
    this.estimates = new double[onPath.length];
    this.estimatedIn = new int[onPath.length];
  }

  /** Starts each query on what adds least to the queries before it. */
  Optional<Set<Edge>> byAddedCost() {
    return run(graph.goals(), goal -> null);
  }

  /**
   * Starts each query on what the shares point to, which finds what pays only when many read it.
   */
  Optional<Set<Edge>> byShare(CostSharing sharing) {
    blur = sharing.blur();
    Map<Input, Unfolding> queries = new HashMap<>();
    Streams.forEachPair(graph.goals().stream(), sharing.queries().stream(), queries::put);
    queries.values().forEach(Unfolding::cheapest);
    List<Input> goals = new ArrayList<>(graph.goals());
    goals.sort(Comparator.comparingDouble(goal -> -requireNonNull(queries.get(goal)).root.below));
    sharing.resources().forEach(resource -> resource.scratch = resource.slack);
    return run(goals, queries::get);
  }

  private Optional<Set<Edge>> run(List<Input> goals, Function<Input, @Nullable Unfolding> guides) {
    for (Input goal : goals) {
      guide = guides.apply(goal);
      Pick answer = search(goal, false);
      if (guide != null) {
        // What this query would have paid of an option that it does not use is left to the others.
        Arrays.stream(guide.claims).forEach(claim -> claim.resource.scratch += claim.share);
        guide = null;
      }
      if (answer == null) {
        answer = search(goal, true);
      }
      if (answer == null) {
        return Optional.empty();
      }
      draft.add(answer);
      answers.add(answer);
    }
    return Optional.of(settle());
  }

  /** Replans each query against the others while that saves anything. */
  private Set<Edge> settle() {
    boolean improved = true;
    for (int pass = 0; improved && pass < MAX_PASSES; pass++) {
      List<Pick> before = List.copyOf(answers);
      boolean exact = pass == 0;
      answers.replaceAll(answer -> replan(exact ? replan(answer, true) : answer, false));
      improved = !before.equals(answers);
    }
    Set<Edge> edges = new LinkedHashSet<>();
    answers.forEach(answer -> collect(answer, edges));
    return edges;
  }

  private Pick replan(Pick answer, boolean exact) {
    double saving = draft.remove(answer);
    Pick other = search(answer.edge().input, exact);
    if (other != null) {
      if (draft.add(other) < saving * (1 - Audit.ROUNDING)) {
        return other;
      }
      draft.remove(other);
    }
    draft.add(answer);
    return answer;
  }

  private static void collect(Pick pick, Set<Edge> edges) {
    if (edges.add(pick.edge())) {
      pick.inputs().forEach(input -> collect(input, edges));
    }
  }

  private @Nullable Pick search(Input goal, boolean exact) {
    exactOnly = exact;
    steps = 0;
    reprice();
    return choose(goal, Allowance.ANY, guide == null ? null : guide.root);
  }

  /** Forgets the estimates, and prices the guide's steps by what the draft lacks of them. */
  private void reprice() {
    pricing++;
    if (guide != null) {
      guide.cheapest(this::addedShare);
    }
  }

  private double addedShare(Resource.Claim claim) {
    Object subject = claim.resource.subject;
    if (subject instanceof Edge edge && !isOpenToGuide(edge)) {
      return Double.POSITIVE_INFINITY;
    }
    boolean paid =
        subject instanceof Node node
            ? draft.selected(node) != null
            : subject instanceof Edge.Need need && need.millis() <= draft.heldMillis(need.holder());
    if (paid) {
      return Unfolding.PAID;
    }
    // The bound lets two readers pay for a single-reader option twice, which can tie with sharing
    // another. Only the latter is a selection, so it must win the tie.
    double price = claim.share + claim.resource.scratch;
    return subject instanceof Edge edge && edge.producer.shared && edge.producer.isReadOnce()
        ? price * TIE + Math.min(blur, MAX_BLUR * price)
        : price;
  }

  private boolean isOpenToGuide(Edge edge) {
    return !edge.producer.option.singleReader() || draft.selected(edge.producer) == null;
  }

  /** An edge to try, with the step that takes it if there is a guide. */
  private record Way(Edge edge, double rank, @Nullable Step step) {}

  /** Returns the best-ranked pick that is valid. The draft is left as it was. */
  private @Nullable Pick choose(Input input, Allowance allowance, @Nullable Step choice) {
    List<Way> ways = new ArrayList<>();
    if (choice == null) {
      input.edges.forEach(edge -> ways.add(new Way(edge, addedCost(edge), null)));
    } else {
      for (Step step : choice.next) {
        ways.add(new Way(requireNonNull(step.edge()), step.below, step));
      }
    }
    ways.sort(Comparator.comparingDouble(Way::rank));
    for (Way way : ways) {
      Edge edge = way.edge;
      if (isOpen(edge) && allowance.fits(edge, edge.producer.least) && steps++ < MAX_STEPS) {
        Pick known = draft.selected(edge.producer);
        Pick pick =
            known == null
                ? build(
                    edge, allowance.below(edge), way.step == null ? List.of() : way.step.inputs())
                : new Pick(edge, known.inputs(), known.errors());
        if (pick != null && allowance.fits(edge, pick.errors())) {
          return pick;
        }
      }
    }
    return null;
  }

  /** The dearest input goes first, so that the others can read what it selects. */
  private @Nullable Pick build(Edge edge, Allowance allowance, List<Step> choices) {
    List<Input> open = new ArrayList<>(edge.producer.inputs);
    open.sort(
        Comparator.comparingDouble(
            input ->
                choices.isEmpty() ? -input.min(this::addedCost) : -choices.get(input.index).below));
    Map<Integer, Pick> picks = new TreeMap<>();
    Errors errors = Errors.NONE;
    onPath[edge.producer.position] = true;
    while (!open.isEmpty()) {
      Input input = open.remove(0);
      Allowance rest = allowance.minus(errors);
      for (Input later : open) {
        rest = rest.minus(ErrorBounds.least(later));
      }
      if (!picks.isEmpty()) {
        reprice();
      }
      Pick pick = choose(input, rest, choices.isEmpty() ? null : choices.get(input.index));
      if (pick == null) {
        break;
      }
      draft.add(pick);
      picks.put(input.index, pick);
      errors = errors.plus(pick.edge().pass(pick.errors()));
    }
    onPath[edge.producer.position] = false;
    picks.values().forEach(draft::remove);
    return picks.size() == edge.producer.inputs.size()
        ? new Pick(edge, List.copyOf(picks.values()), errors)
        : null;
  }

  private boolean isOpen(Edge edge) {
    Pick known = draft.selected(edge.producer);
    if (exactOnly && !(edge.errors.isNone() && (known == null || known.errors().isNone()))) {
      return false;
    }
    return known == null ? !onPath[edge.producer.position] : !edge.producer.option.singleReader();
  }

  /** Estimates what an edge and all below it would add to the draft, whatever their errors. */
  private double addedCost(Edge edge) {
    if (!isOpen(edge)) {
      return Double.POSITIVE_INFINITY;
    }
    return draft.price(edge)
        + (draft.selected(edge.producer) == null ? estimate(edge.producer) : 0);
  }

  private double estimate(Node node) {
    if (estimatedIn[node.position] == pricing) {
      return estimates[node.position];
    }
    estimatedIn[node.position] = pricing;
    // Until it is known, a cycle back to this node is no way to compute it.
    estimates[node.position] = Double.POSITIVE_INFINITY;
    double estimate = draft.price(node);
    for (Input input : node.inputs) {
      estimate += input.min(this::addedCost);
    }
    estimates[node.position] = estimate;
    return estimate;
  }
}
