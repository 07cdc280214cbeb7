package io.asap.milp.lagrangian;

import com.google.common.base.Functions;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Ordering;
import io.asap.milp.graph.Arc;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.Input;
import io.asap.milp.graph.Node;
import io.asap.milp.graph.Objective;
import io.asap.milp.graph.Resource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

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

  final List<AndOrDag> dags;
  final int[] resourceOfUse;
  final double[] prices;
  final double[] multipliers;

  /** Per resource, the part of its price that no multiplier has. */
  final double[] slacks;

  private final Graph graph;
  private final List<Resource> resources;

  /** Per use, a working number. */
  private final double[] scratch;

  public Relaxation(Graph graph, Objective objective) {
    DagBuilder builder = new DagBuilder(graph, objective);
    this.graph = graph;
    this.dags = new ArrayList<>(Lists.transform(graph.goals(), builder::unfold));
    this.resources = builder.resources;
    this.resourceOfUse = builder.resourceOfUse.toIntArray();
    this.prices = builder.prices.toDoubleArray();
    this.slacks = prices.clone();
    this.multipliers = new double[resourceOfUse.length];
    this.scratch = new double[resourceOfUse.length];
  }

  public List<AndOrDag> dags() {
    return Collections.unmodifiableList(dags);
  }

  /** Returns the number of vertices that are left. */
  public int size() {
    return dags.stream().mapToInt(dag -> dag.uses.length).sum();
  }

  public Resource resource(int use) {
    return resources.get(resourceOfUse[use]);
  }

  /** Returns the whole price of a use's resource. */
  public double price(int use) {
    return prices[resourceOfUse[use]];
  }

  /** Returns what a query pays toward the bound; infinite if it has no tree. */
  public double bound(AndOrDag dag) {
    return dag.prices(multipliers, 0)[dag.root()];
  }

  /**
   * Raises the multipliers by dual ascent, as Erlenkotter does for facility location and Wong for
   * Steiner trees, and returns the bound.
   */
  public double ascend() {
    double bound = 0;
    for (int pass = 0; pass < PARTS.size(); pass++) {
      double part = PARTS.get(pass);
      bound = 0;
      for (AndOrDag dag : dags) {
        int[] uses = dag.pricedUses;
        for (int at = 0; at < uses.length; at++) {
          // The branches of one query compete too, so they take turns at being first.
          int use = uses[pass % 2 == 0 ? uses.length - 1 - at : at];
          set(use, multipliers[use] + part * slacks[resourceOfUse[use]]);
        }
        bound += release(dag);
      }
    }
    return bound;
  }

  /**
   * Lets each query take all the slack that it can, the dearest first. The bound is rougher, but
   * few queries hold multipliers, so {@link #fix} sees most resources at their whole price.
   */
  public void ascendDearestFirst() {
    double[] whole = IntStream.range(0, multipliers.length).mapToDouble(this::price).toArray();
    Map<AndOrDag, Double> alone = Maps.toMap(dags, dag -> -dag.prices(whole, 0)[dag.root()]);
    for (AndOrDag dag : Ordering.natural().onResultOf(Functions.forMap(alone)).sortedCopy(dags)) {
      for (int use : dag.pricedUses) {
        set(use, multipliers[use] + slacks[resourceOfUse[use]]);
      }
      release(dag);
    }
  }

  /** Improves the multipliers by {@link SmoothedAscent}, and returns the bound. */
  public double smooth(double fromTemperature, double toTemperature) {
    new SmoothedAscent(this).cool(fromTemperature, toTemperature);
    return dags.stream().mapToDouble(this::bound).sum();
  }

  void set(int use, double multiplier) {
    int resource = resourceOfUse[use];
    slacks[resource] = Math.max(0, slacks[resource] + (multipliers[use] - multiplier));
    multipliers[use] = multiplier;
  }

  /** Lowers a query's multipliers while its cheapest tree keeps its price, and returns that. */
  private double release(AndOrDag dag) {
    double[] below = dag.prices(multipliers, 0);
    double price = below[dag.root()];
    if (price < Double.POSITIVE_INFINITY) {
      // The vertices nearest to the query pay first, since fewest others can use them. Then they
      // are spared what those below must pay anyway, for the sake of other trees.
      release(dag, below, price, true);
      release(dag, dag.prices(multipliers, 0), price, false);
    }
    return price;
  }

  private void release(AndOrDag dag, double[] below, double price, boolean topFirst) {
    // Per vertex, what every tree from there down must still cost.
    double[] due = new double[below.length];
    due[dag.root()] = price;
    for (int vertex = dag.root(); vertex >= 0; vertex--) {
      int use = dag.uses[vertex];
      if (due[vertex] <= 0) {
        continue;
      }
      double part = 0;
      if (use != AndOrDag.OR) {
        double rest = below[vertex] - multipliers[use];
        double paid = Math.min(multipliers[use], Math.max(0, due[vertex] - (topFirst ? 0 : rest)));
        scratch[use] = paid > scratch[use] ? paid : scratch[use];
        part = rest > 0 ? (due[vertex] - paid) / rest : 0;
      }
      for (int at = dag.starts[vertex]; at < dag.starts[vertex + 1]; at++) {
        int child = dag.children[at];
        double its = use == AndOrDag.OR ? due[vertex] : part * below[child];
        due[child] = its > due[child] ? its : due[child];
      }
    }
    for (int use : dag.pricedUses) {
      set(use, scratch[use]);
      scratch[use] = 0;
    }
  }

  /** Reduced-cost fixing: deletes the vertices that are in no selection of at most some price. */
  public void fix(double cutoff) {
    // A multiplier rules out less than slack does, which every query that uses it must face.
    double gap = cutoff * (1 + ROUNDING) - dags.stream().mapToDouble(this::release).sum();
    int[] branches = new int[prices.length];
    dags.replaceAll(dag -> fix(dag, bound(dag) + gap, branches));
  }

  private AndOrDag fix(AndOrDag dag, double cutoff, int[] branches) {
    for (int use : dag.pricedUses) {
      branches[resourceOfUse[use]]++;
    }
    // A selection also pays the slack of what it uses: once, whichever of these branches do.
    for (int use : dag.pricedUses) {
      scratch[use] = multipliers[use] + slacks[resourceOfUse[use]] / branches[resourceOfUse[use]];
    }
    double[] below = dag.prices(scratch, 0);
    double[] reducedCosts = dag.reducedCosts(below, 0);
    double room = Math.max(0, cutoff - below[dag.root()]);
    AndOrDag kept = dag.retain(vertex -> reducedCosts[vertex] <= room);
    // Only the uses that are kept keep their multipliers.
    for (int use : dag.pricedUses) {
      branches[resourceOfUse[use]] = 0;
      scratch[use] = multipliers[use];
      set(use, 0);
    }
    for (int use : kept.pricedUses) {
      set(use, scratch[use]);
    }
    for (int use : dag.pricedUses) {
      scratch[use] = 0;
    }
    return kept;
  }

  /** Returns the graph of the edges that are left, and of all below where a DAG was cut off. */
  public Graph remainder() {
    Set<Arc> kept = new HashSet<>();
    Set<Input> cutOff = new HashSet<>();
    for (AndOrDag dag : dags) {
      for (int vertex = 0; vertex <= dag.root(); vertex++) {
        Resource resource = dag.use(vertex) == AndOrDag.OR ? null : resource(dag.use(vertex));
        if (resource instanceof Arc arc) {
          kept.add(arc);
        } else if (resource instanceof Node node && dag.childCount(vertex) == 0) {
          cutOff.addAll(node.inputs);
        }
      }
    }
    kept.addAll(graph.arcsBelow(cutOff));
    return graph.restrictedTo(kept);
  }

  /** The prices that lead a heuristic to what pays only when many queries read it. */
  public final class Guide {
    private final double[] unpaid = slacks.clone();

    public double price(int use) {
      return multipliers[use] + unpaid[resourceOfUse[use]];
    }

    /** Leaves what a query would have paid of each resource to the queries that come after it. */
    public void pass(AndOrDag dag) {
      for (int use : dag.pricedUses) {
        unpaid[resourceOfUse[use]] += multipliers[use];
      }
    }
  }
}
