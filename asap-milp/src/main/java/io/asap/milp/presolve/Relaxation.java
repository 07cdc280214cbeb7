package io.asap.milp.presolve;

import io.asap.milp.graph.Arc;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.Input;
import io.asap.milp.graph.Node;
import io.asap.milp.graph.Objective;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The Lagrangian relaxation of the rows L, which say that a resource is paid for if a branch of a
 * query uses it. Each such <em>use</em> has a multiplier, and those of a resource add up to its
 * price at most. Each query buys its cheapest tree at its own multipliers. No selection costs less
 * than those trees together, whatever the multipliers are.
 */
public final class Relaxation {
  private static final double ROUNDING = 1e-10;

  /** How much of the slack a query takes in each pass. Small parts keep one from taking all. */
  private static final List<Double> PARTS = List.of(0.1, 0.4, 1.0, 1.0);

  public final List<AndOrDag> dags;
  final Graph graph;
  final Objective objective;
  final ErrorBounds errors;

  /** Per resource, its price, and the part of that which no multiplier has. */
  final double[] prices;

  final double[] slacks;

  // Per use.
  final int[] resourceOfUse;
  final double[] multipliers;
  private final double[] needed;

  public Relaxation(Graph graph, Objective objective) {
    this.graph = graph;
    this.objective = objective;
    this.errors = new ErrorBounds(graph);
    DagBuilder builder = new DagBuilder(graph, objective, errors);
    this.dags = graph.goals().stream().map(builder::unfold).toList();
    this.prices = builder.prices.toDoubleArray();
    this.slacks = prices.clone();
    this.resourceOfUse = builder.resourceOfUse.toIntArray();
    this.multipliers = new double[resourceOfUse.length];
    this.needed = new double[resourceOfUse.length];
  }

  /** Returns the number of ways that are left. */
  public int size() {
    return dags.stream().mapToInt(dag -> dag.ends[dag.root]).sum();
  }

  /** Returns what no selection costs less than; infinite if a query has no tree. */
  public double bound() {
    return dags.stream().mapToDouble(dag -> dag.price(multipliers, 0)).sum();
  }

  /**
   * Raises the multipliers by dual ascent, as Erlenkotter does for facility location and Wong for
   * Steiner trees.
   */
  public void ascend() {
    for (int pass = 0; pass < PARTS.size(); pass++) {
      for (AndOrDag dag : dags) {
        // The branches of one query compete too, so they take turns at being first.
        ascend(dag, PARTS.get(pass), pass % 2 == 0);
      }
    }
  }

  /**
   * Lets each query take all the slack that it can, the dearest first. The bound is rougher, but
   * few queries hold multipliers, so {@link #fix} sees most resources at their whole price.
   */
  public void ascendDearestFirst() {
    double[] whole = Arrays.stream(resourceOfUse).mapToDouble(at -> prices[at]).toArray();
    dearestFirst(whole).forEach(dag -> ascend(dag, 1, false));
  }

  List<AndOrDag> dearestFirst(double[] perUse) {
    dags.forEach(dag -> dag.price(perUse, 0));
    return dags.stream().sorted(Comparator.comparingDouble(dag -> -dag.prices[dag.root])).toList();
  }

  private void ascend(AndOrDag dag, double part, boolean lastFirst) {
    int[] uses = dag.ownUses;
    for (int at = 0; at < uses.length; at++) {
      int use = uses[lastFirst ? uses.length - 1 - at : at];
      set(use, multipliers[use] + part * slacks[resourceOfUse[use]]);
    }
    release(dag);
  }

  /**
   * Lowers a query's multipliers while its cheapest tree keeps its price. The uses nearest to the
   * query pay first, since fewest others can share them. Then they are spared what those below must
   * pay anyway, for the sake of other trees.
   */
  private void release(AndOrDag dag) {
    for (boolean topFirst : List.of(true, false)) {
      dag.findNeeded(multipliers, topFirst, needed);
      for (int use : dag.ownUses) {
        set(use, needed[use]);
        needed[use] = 0;
      }
    }
  }

  void set(int use, double multiplier) {
    int resource = resourceOfUse[use];
    double slack = slacks[resource] + (multipliers[use] - multiplier);
    slacks[resource] = slack > 0 ? slack : 0;
    multipliers[use] = multiplier;
  }

  /** Reduced-cost fixing: deletes the ways that are in no selection of at most some price. */
  public void fix(double cutoff) {
    // A multiplier rules out less than slack does, which every query that uses it must face.
    dags.forEach(this::release);
    double gap = cutoff * (1 + ROUNDING) - bound();
    int[] branches = new int[prices.length];
    double[] faced = new double[multipliers.length];
    double[] ofUses = new double[multipliers.length];
    for (AndOrDag dag : dags) {
      double most = dag.prices[dag.root] + gap;
      for (int use : dag.ownUses) {
        branches[resourceOfUse[use]]++;
      }
      // A selection also pays the slack of what it uses: once, whichever of these branches do.
      for (int use : dag.ownUses) {
        faced[use] = multipliers[use] + slacks[resourceOfUse[use]] / branches[resourceOfUse[use]];
      }
      double[] ofWays = dag.reducedCosts(faced, 0, ofUses);
      double room = Math.max(0, most - dag.prices[dag.root]);
      for (int use : dag.ownUses) {
        branches[resourceOfUse[use]] = 0;
        set(use, ofUses[use] <= room ? multipliers[use] : 0);
      }
      dag.retain(way -> ofWays[way] <= room);
      dag.ownUses = Arrays.stream(dag.ownUses).filter(use -> ofUses[use] <= room).toArray();
    }
  }

  /** Returns the graph of the edges that are left, and of all below where a DAG was cut off. */
  public Graph remainder() {
    Set<Arc> kept = new HashSet<>();
    Set<Input> cutOff = new HashSet<>();
    for (AndOrDag dag : dags) {
      for (int way = 0; way < dag.ends[dag.root]; way++) {
        if (dag.resources[way] instanceof Arc arc) {
          kept.add(arc);
        } else if (dag.resources[way] instanceof Node node && dag.lefts[way] == AndOrDag.NONE) {
          cutOff.addAll(node.inputs);
        }
      }
    }
    kept.addAll(graph.arcsBelow(cutOff));
    return graph.where(kept::contains);
  }
}
