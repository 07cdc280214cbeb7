package io.asap.milp.lagrangian;

import io.asap.milp.graph.Input;
import io.asap.milp.presolve.ErrorLimits;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * All ways to compute one query within its target, as if it were alone and its plan a tree.
 *
 * <pre>
 *                  ┌ sum, kept ─┐ ┌ merge ─ 1m chain ┐
 * query ─ divide ┬─┴ sum ───────┴─┴ raw rows ────────┴ scan    branch 0
 *                └─ ... the same options again ...             branch 1
 * </pre>
 *
 * <p>An OR vertex is an input, and takes one of its children. An AND vertex takes them all, and is
 * a {@linkplain Relaxation use} of a resource:
 *
 * <ul>
 *   <li>an edge, whose children are its producer and then any retention that it needs;
 *   <li>an option, whose children are its inputs, unless the DAG was cut off there;
 *   <li>a retention, whose child is the next shorter one of the same holder.
 * </ul>
 *
 * <p>Vertices are numbered from the leaves up, so the root is the last.
 */
public final class AndOrDag {
  /** In place of a use, marks an OR vertex. */
  public static final int OR = -1;

  /** How many temperatures apart two prices must be for the dearer one to be ignored. */
  private static final int REACH = 12;

  private static final int SAMPLES = 32;

  /** {@code ln(1 + exp(-x))}, sampled up to the reach. */
  private static final double[] SOFTPLUS =
      IntStream.range(0, REACH * SAMPLES + 2)
          .mapToDouble(at -> StrictMath.log1p(StrictMath.exp(-(double) at / SAMPLES)))
          .toArray();

  public final Input goal;

  /** Per vertex, its use or {@link #OR}. */
  final int[] uses;

  /** The children of vertex v are those from {@code starts[v]} to {@code starts[v + 1]}. */
  final int[] starts;

  final int[] children;

  /** Its uses that have a price, each once. */
  final int[] pricedUses;

  private final List<ErrorLimits> limits;

  /** Collects vertices, each after its children. */
  static final class Builder {
    private final IntList uses = new IntArrayList();
    private final IntList starts = IntArrayList.of(0);
    private final IntList children = new IntArrayList();
    private final List<ErrorLimits> limits = new ArrayList<>();

    int add(int use, ErrorLimits own, int... next) {
      uses.add(use);
      limits.add(own);
      children.addElements(children.size(), next);
      starts.add(children.size());
      return uses.size() - 1;
    }
  }

  AndOrDag(Input goal, Builder vertices, int[] pricedUses) {
    this.goal = goal;
    this.uses = vertices.uses.toIntArray();
    this.starts = vertices.starts.toIntArray();
    this.children = vertices.children.toIntArray();
    this.limits = vertices.limits;
    this.pricedUses = pricedUses;
  }

  public int root() {
    return uses.length - 1;
  }

  public int use(int vertex) {
    return uses[vertex];
  }

  public int childCount(int vertex) {
    return starts[vertex + 1] - starts[vertex];
  }

  public int child(int vertex, int index) {
    return children[starts[vertex] + index];
  }

  /** Returns the most that the option of a vertex may err. */
  public ErrorLimits limits(int vertex) {
    return limits.get(vertex);
  }

  /**
   * Returns, per vertex, the price of the cheapest tree from there down. At a temperature t above
   * zero, an OR takes the soft minimum {@code -t·ln Σ exp(-price/t)}.
   */
  double[] prices(double[] perUse, double temperature) {

    double[] prices = new double[uses.length];
    for (int vertex = 0; vertex < uses.length; vertex++) {
      boolean isOr = uses[vertex] == OR;
      double price = isOr ? Double.POSITIVE_INFINITY : perUse[uses[vertex]];
      for (int at = starts[vertex]; at < starts[vertex + 1]; at++) {
        double child = prices[children[at]];
        price =
            !isOr
                ? price + child
                : temperature > 0
                    ? softMin(price, child, temperature)
                    : child < price ? child : price;
      }
      prices[vertex] = price;
    }
    return prices;
  }

  /** Returns, per vertex, by how much the cheapest tree through it exceeds the cheapest of all. */
  double[] reducedCosts(double[] prices, double temperature) {

    double[] costs = new double[uses.length];
    Arrays.fill(costs, 0, root(), Double.POSITIVE_INFINITY);
    for (int vertex = root(); vertex >= 0; vertex--) {
      for (int at = starts[vertex]; at < starts[vertex + 1]; at++) {
        int child = children[at];
        double detour = uses[vertex] == OR ? prices[child] - prices[vertex] : 0;
        costs[child] = softMin(costs[child], costs[vertex] + detour, temperature);
      }
    }
    return costs;
  }

  static double softMin(double a, double b, double temperature) {
    double least = a < b ? a : b;
    if (Math.abs(a - b) < REACH * temperature) {
      double apart = Math.abs(a - b) / temperature * SAMPLES;
      int at = (int) apart;
      return least
          - temperature * (SOFTPLUS[at] + (apart - at) * (SOFTPLUS[at + 1] - SOFTPLUS[at]));
    }
    return least;
  }

  /** Returns what the root still reaches if each OR keeps only the children that pass a test. */
  AndOrDag retain(IntPredicate test) {

    Builder kept = new Builder();
    copy(root(), test, kept, new int[uses.length]);
    IntOpenHashSet left = new IntOpenHashSet(kept.uses);
    return new AndOrDag(goal, kept, Arrays.stream(pricedUses).filter(left::contains).toArray());
  }

  /** {@code copies} has one more than each vertex's new number, or 0 before it has one. */
  private int copy(int vertex, IntPredicate test, Builder kept, int[] copies) {
    if (copies[vertex] == 0) {
      IntList next = new IntArrayList(childCount(vertex));
      for (int at = starts[vertex]; at < starts[vertex + 1]; at++) {
        if (uses[vertex] != OR || test.test(children[at])) {
          next.add(copy(children[at], test, kept, copies));
        }
      }
      copies[vertex] = 1 + kept.add(uses[vertex], limits(vertex), next.toIntArray());
    }
    return copies[vertex] - 1;
  }
}
