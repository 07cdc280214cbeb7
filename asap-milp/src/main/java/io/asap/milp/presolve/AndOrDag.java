package io.asap.milp.presolve;

import io.asap.milp.graph.ErrorVector;
import io.asap.milp.graph.Resource;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All ways to compute one query within its target, as if it were alone and its plan a tree.
 *
 * <pre>
 *                  ┌ sum, kept ─┐ ┌ merge ─ 1m chain ┐
 * query ─ divide ┬─┴ sum ───────┴─┴ raw rows ────────┴ scan    branch 0
 *                └─ ... the same options again ...             branch 1
 * </pre>
 *
 * <p>A vertex takes one of its ways (OR). A way takes a resource and two vertices (AND):
 *
 * <pre>
 * vertex      a way's resource   left              right
 * an input    an edge            its producer      any held data that it needs
 * an option   the option         its first input   the other inputs, as a linked list
 * held data   the data                             the next shorter need of the same holder
 * </pre>
 *
 * <p>Vertices are numbered from the leaves up, so the root is the last. Most of a selection's time
 * goes into the loops here, which is why they are over arrays.
 */
public final class AndOrDag {
  /** The vertex that needs nothing, and the use of a resource that has no price. */
  public static final int NONE = 0;

  /** How many temperatures apart two prices must be for the dearer one to be ignored. */
  private static final int REACH = 4;

  public final int root;

  /** The ways of vertex v are those from {@code ends[v - 1]} to {@code ends[v]}. */
  final int[] ends;

  // Per way.
  final @Nullable Resource[] resources;
  final int[] uses;
  final int[] lefts;
  final int[] rights;

  /** Per vertex, the most that its option may err. */
  final List<ErrorVector> budgets;

  /** Per vertex, the price of the cheapest tree from there down, as it was last found. */
  final double[] prices;

  /** Its uses, each once. */
  int[] ownUses;

  /** One way to a vertex. Its use is one of the {@link Relaxation}. */
  public record Way(@Nullable Resource resource, int use, int left, int right) {}

  /** Takes the ways of each vertex, starting with {@link #NONE}. */
  AndOrDag(List<List<Way>> vertices, List<ErrorVector> budgets, int[] ownUses) {
    int size = vertices.stream().mapToInt(List::size).sum();
    this.root = vertices.size() - 1;
    this.ends = new int[vertices.size()];
    this.resources = new Resource[size];
    this.uses = new int[size];
    this.lefts = new int[size];
    this.rights = new int[size];
    this.budgets = budgets;
    this.prices = new double[vertices.size()];
    this.ownUses = ownUses;
    for (int vertex = 1, at = 0; vertex <= root; vertex++) {
      for (Way way : vertices.get(vertex)) {
        put(at++, way);
      }
      ends[vertex] = at;
    }
  }

  private void put(int at, Way way) {
    resources[at] = way.resource;
    uses[at] = way.use;
    lefts[at] = way.left;
    rights[at] = way.right;
  }

  Way way(int at) {
    return new Way(resources[at], uses[at], lefts[at], rights[at]);
  }

  public List<Way> ways(int vertex) {
    return IntStream.range(ends[vertex - 1], ends[vertex]).mapToObj(this::way).toList();
  }

  /**
   * Prices each vertex, and returns the root's price: infinite if there is no tree. At a
   * temperature above zero, a vertex takes the soft minimum of its ways.
   */
  double price(double[] perUse, double temperature) {
    for (int vertex = 1, way = 0; vertex <= root; vertex++) {
      double least = Double.POSITIVE_INFINITY;
      for (; way < ends[vertex]; way++) {
        double price = perUse[uses[way]] + prices[lefts[way]] + prices[rights[way]];
        least = least == Double.POSITIVE_INFINITY ? price : softMin(least, price, temperature);
      }
      prices[vertex] = least;
    }
    return prices[root];
  }

  /**
   * Returns, per way, by how much the cheapest tree through it exceeds the cheapest of all. Puts
   * the same for each of its uses into an array.
   */
  double[] reducedCosts(double[] perUse, double temperature, double[] ofUses) {
    price(perUse, temperature);
    for (int use : ownUses) {
      ofUses[use] = Double.POSITIVE_INFINITY;
    }
    double[] ofWays = new double[ends[root]];
    double[] ofVertices = new double[prices.length];
    Arrays.fill(ofVertices, 0, root, Double.POSITIVE_INFINITY);
    for (int vertex = root; vertex > NONE; vertex--) {
      for (int way = ends[vertex - 1]; way < ends[vertex]; way++) {
        int use = uses[way];
        int left = lefts[way];
        int right = rights[way];
        double cost =
            ofVertices[vertex] + (perUse[use] + prices[left] + prices[right] - prices[vertex]);
        ofWays[way] = cost;
        ofVertices[left] = softMin(ofVertices[left], cost, temperature);
        if (right != NONE) {
          ofVertices[right] = softMin(ofVertices[right], cost, temperature);
        }
        if (use != NONE) {
          ofUses[use] = softMin(ofUses[use], cost, temperature);
        }
      }
    }
    return ofWays;
  }

  /** A minimum whose corner is rounded off by a cubic, which is far quicker than log-sum-exp. */
  private static double softMin(double a, double b, double temperature) {
    double least = a < b ? a : b;
    double reach = REACH * temperature;
    double near = reach - Math.abs(a - b);
    return near > 0 ? least - near * near * near / (6 * reach * reach) : least;
  }

  /**
   * Finds how little of its price each use must keep for the cheapest tree to keep its price, and
   * puts that into an array of zeros. Either the uses nearest to the root pay first, or the others.
   */
  void findNeeded(double[] perUse, boolean topFirst, double[] needed) {
    // Per vertex, what every tree from there down must still cost.
    double[] dues = new double[prices.length];
    dues[root] = price(perUse, 0);
    for (int vertex = root; vertex > NONE; vertex--) {
      double due = dues[vertex];
      for (int way = ends[vertex - 1]; due > 0 && way < ends[vertex]; way++) {
        double rest = prices[lefts[way]] + prices[rights[way]];
        double paid = Math.min(perUse[uses[way]], topFirst ? due : due - rest);
        double part = rest > 0 ? (paid > 0 ? due - paid : due) / rest : 0;
        raise(needed, uses[way], paid);
        raise(dues, lefts[way], part * prices[lefts[way]]);
        raise(dues, rights[way], part * prices[rights[way]]);
      }
    }
  }

  private static void raise(double[] values, int at, double value) {
    if (value > values[at]) {
      values[at] = value;
    }
  }

  /** Deletes the ways that fail a test. */
  void retain(IntPredicate test) {
    for (int vertex = 1, way = 0, kept = 0; vertex <= root; vertex++) {
      for (; way < ends[vertex]; way++) {
        if (test.test(way)) {
          put(kept++, way(way));
        }
      }
      ends[vertex] = kept;
    }
  }
}
