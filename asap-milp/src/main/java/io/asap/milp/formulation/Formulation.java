package io.asap.milp.formulation;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.asap.milp.graph.Arc;
import io.asap.milp.graph.Graph;
import io.asap.milp.graph.HeldData;
import io.asap.milp.graph.Input;
import io.asap.milp.graph.Node;
import io.asap.milp.graph.Resource;
import io.asap.milp.graph.Solution;
import io.asap.milp.presolve.AndOrDag;
import io.asap.milp.presolve.AndOrDag.Way;
import io.asap.milp.presolve.Relaxation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The mixed-integer program of one graph.
 *
 * <pre>
 * x_v    option v runs                    t_v  its order, if it is on a cycle
 * y_uci  u feeds input i of option c      h_v  how much past data it holds
 * z_qv   v answers query q                e_v  its ε and δ, for each approximate column
 *
 * minimise  Σ w·x + Σ cost·y + Σ π·h
 * </pre>
 *
 * <p>A query is an input that is always used, so z is the y of an edge into a query.
 */
public final class Formulation {
  private final Graph graph;
  private final Program program;
  private final int one;
  private final Map<Node, List<Arc>> readers = new LinkedHashMap<>();

  /** x for an option, y or z for an edge, and for held data whether h reaches it. */
  private final Map<Resource, Integer> variables = new HashMap<>();

  /** States the choice among the edges that a presolve has left. */
  public Formulation(Relaxation relaxation, double memoryBytes) {
    this.graph = relaxation.remainder();
    this.program = new Program();
    this.one = program.one();
    binariesOfAdmissibleEdges(); // G, H, I
    graph.goals().forEach(this::oneAnswerPerQuery); // C
    for (Node node : readers.keySet()) {
      node.inputs.forEach(input -> oneProducerPerInput(node, input)); // A
      whatIsReadRuns(node); // B, D
      whatRunsIsRead(node); // F
    }
    noCycle(); // E
    new AccuracyRows(program, graph, this::variable, one).errorsWithinLimits(); // K
    graph.arcs().forEach(arc -> whatIsNeededIsHeld(arc, arc.retention)); // R
    memoryWithinBudget(memoryBytes); // M
    relaxation.dags.forEach(this::eachBranchPaysInFull); // L
  }

  /** A: {@code Σ y = x}. */
  private void oneProducerPerInput(Node reader, Input input) {
    program.zero(Row.A, chosen(graph.arcs(input)).plus(-1, variable(reader)));
  }

  /** B and D: {@code y ≤ x} and {@code z ≤ x}; for a single-reader option, {@code Σy + Σz ≤ x}. */
  private void whatIsReadRuns(Node node) {
    List<Arc> all = requireNonNull(readers.get(node));
    for (List<Arc> arcs : Lists.partition(all, node.option.singleReader() ? all.size() : 1)) {
      Row row = arcs.get(0).input.reader == null ? Row.D : Row.B;
      program.notPositive(row, chosen(arcs).plus(-1, variable(node)));
    }
  }

  /** C: {@code Σ z = 1}. */
  private void oneAnswerPerQuery(Input goal) {
    program.zero(Row.C, chosen(graph.arcs(goal)).plus(-1, one));
  }

  /** E: {@code t_u + 1 ≤ t_c + n(1 - y)} inside a cycle of n options, with t divided by n - 1. */
  private void noCycle() {
    Map<Node, Integer> order = new HashMap<>();
    for (Arc arc : Iterables.concat(readers.values())) {
      int n = arc.producer.cycle.size();
      Node reader = arc.input.reader;
      if (reader != null && n > 0 && reader.cycle.equals(arc.producer.cycle)) {
        program.notPositive(
            Row.E,
            LinearSum.of(n - 1, order.computeIfAbsent(arc.producer, node -> program.fraction()))
                .plus(1 - n, order.computeIfAbsent(reader, node -> program.fraction()))
                .plus(n, variable(arc))
                .plus(1 - n, one));
      }
    }
  }

  /** F: {@code x ≤ Σ y + Σ z}. */
  private void whatRunsIsRead(Node node) {
    LinearSum reads = chosen(requireNonNull(readers.get(node)));
    program.notPositive(Row.F, LinearSum.of(1, variable(node)).plus(-1, reads));
  }

  /** G, H and I: x, y and z are 0 or 1, and only an admissible edge has a variable. */
  private void binariesOfAdmissibleEdges() {
    for (Arc arc : graph.arcs()) {
      variables.put(arc, program.binary(arc.price));
      variables.computeIfAbsent(arc.producer, node -> program.binary(node.price));
      readers.computeIfAbsent(arc.producer, node -> new ArrayList<>()).add(arc);
    }
  }

  /**
   * R: {@code h ≥ need·y}. There is a variable for each distinct need, which says that h reaches
   * it, so the relaxation cannot pay for a long need with a small fraction of it.
   */
  private void whatIsNeededIsHeld(Resource user, @Nullable HeldData need) {
    if (need != null) {
      if (!variables.containsKey(need)) {
        variables.put(need, program.binary(need.price));
        whatIsNeededIsHeld(need, need.shorter);
      }
      program.notPositive(Row.R, LinearSum.of(1, variable(user)).plus(-1, variable(need)));
    }
  }

  /** M: the bytes of what runs and is held, as shares of the budget, sum to 1 at most. */
  private void memoryWithinBudget(double budget) {
    if (Double.isFinite(budget)) {
      LinearSum row = LinearSum.of(-1, one);
      // Any share above 1 rules its variable out, and a huge one would upset the solver.
      program.bytes.weights.forEach(
          (variable, size) -> row.plus(Math.min(size / budget, 2), variable));
      program.notPositive(Row.M, row);
    }
  }

  /**
   * L: one unit flows down each query's {@link AndOrDag}, and what flows through a priced resource
   * in one branch is at most that resource's variable. Every selection meets these multi-commodity
   * flow rows anyway, but without them the relaxation pays for a small fraction of whatever is
   * shared.
   */
  private void eachBranchPaysInFull(AndOrDag dag) {
    Map<Integer, LinearSum> flows = new HashMap<>(Map.of(dag.root, LinearSum.of(1, one)));
    Map<Integer, LinearSum> uses = new TreeMap<>();
    for (int vertex = dag.root; vertex > AndOrDag.NONE; vertex--) {
      LinearSum flow = flows.remove(vertex);
      List<Way> ways = flow == null ? List.of() : dag.ways(vertex);
      LinearSum parts = new LinearSum();
      for (Way way : ways) {
        LinearSum part =
            ways.size() > 1 ? LinearSum.of(1, program.fraction()) : requireNonNull(flow);
        parts.plus(1, part);
        flows.computeIfAbsent(way.left(), left -> new LinearSum()).plus(1, part);
        flows.computeIfAbsent(way.right(), right -> new LinearSum()).plus(1, part);
        if (way.use() != AndOrDag.NONE) {
          int resource = variable(requireNonNull(way.resource()));
          uses.computeIfAbsent(way.use(), use -> LinearSum.of(-1, resource)).plus(1, part);
        }
      }
      if (ways.size() > 1) {
        program.zero(Row.L, parts.plus(-1, requireNonNull(flow)));
      }
    }
    uses.values().forEach(excess -> program.notPositive(Row.L, excess));
  }

  /** X: rules out every selection that has all edges of a solution. */
  public void cutOff(Solution solution) {
    program.notPositive(
        Row.X, chosen(solution.arcs().values()).plus(1 - solution.arcs().size(), one));
  }

  public Program program() {
    return program;
  }

  /** Reads the solver's values. */
  public Solution solution(List<Double> values) {
    Comparator<Arc> byValue = Comparator.comparingDouble(arc -> values.get(variable(arc)));
    return Solution.of(graph.goals(), input -> Collections.max(graph.arcs(input), byValue));
  }

  private int variable(Resource resource) {
    return requireNonNull(variables.get(resource));
  }

  /** Returns the number of these edges that are chosen. */
  private LinearSum chosen(Collection<Arc> arcs) {
    LinearSum sum = new LinearSum();
    arcs.forEach(arc -> sum.plus(1, variable(arc)));
    return sum;
  }
}
