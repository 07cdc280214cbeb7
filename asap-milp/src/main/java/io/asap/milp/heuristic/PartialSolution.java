package io.asap.milp.heuristic;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.TreeMultiset;
import io.asap.milp.graph.Arc;
import io.asap.milp.graph.ErrorVector;
import io.asap.milp.graph.HeldData;
import io.asap.milp.graph.Node;
import io.asap.milp.graph.Objective;
import io.asap.milp.lagrangian.AndOrDag;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The options that run and the data that is held for the edges chosen so far. */
final class PartialSolution {
  private final Objective objective;
  private final Map<Node, Running> running = new HashMap<>();
  private final Map<Node, TreeMultiset<Long>> held = new HashMap<>();

  /** Goes up with every change. */
  int version = 1;

  /** An option with an edge for each input. Replacing one of those never raises its errors. */
  static final class Running {
    final List<Pick> inputs;
    final ErrorVector errors;
    private int readers;

    Running(List<Pick> inputs, ErrorVector errors) {
      this.inputs = inputs;
      this.errors = errors;
    }
  }

  /** An edge, with the OR vertex at which it was chosen. */
  record Pick(Arc arc, Running producer, AndOrDag dag, int vertex) {
    ErrorVector errors() {
      return arc.propagate(producer.errors);
    }
  }

  PartialSolution(Objective objective) {
    this.objective = objective;
  }

  @Nullable Running running(Node node) {
    return running.get(node);
  }

  long heldMillis(Node holder) {
    TreeMultiset<Long> needs = held.get(holder);
    return needs == null || needs.isEmpty() ? 0 : needs.elementSet().last();
  }

  /** Adds an edge with all that it lacks below, and returns what that costs. */
  double add(Pick pick) {
    Arc arc = pick.arc;
    version++;
    double cost = ownCost(arc);
    if (arc.retention != null) {
      held.computeIfAbsent(arc.retention.holder(), holder -> TreeMultiset.create())
          .add(arc.retention.millis());
    }
    if (pick.producer.readers++ == 0) {
      running.put(arc.producer, pick.producer);
      cost += objective.of(arc.producer.option.price());
      for (Pick input : pick.producer.inputs) {
        cost += add(input);
      }
    }
    return cost;
  }

  /** Takes away an edge with all that only it reads, and returns what that saves. */
  double remove(Pick pick) {
    Arc arc = pick.arc;
    version++;
    if (arc.retention != null) {
      requireNonNull(held.get(arc.retention.holder())).remove(arc.retention.millis());
    }
    double saving = ownCost(arc);
    if (--pick.producer.readers == 0) {
      running.remove(arc.producer);
      saving += objective.of(arc.producer.option.price());
      for (Pick input : pick.producer.inputs) {
        saving += remove(input);
      }
    }
    return saving;
  }

  private double ownCost(Arc arc) {
    HeldData need = arc.retention;
    return objective.of(
        need == null ? arc.price : arc.price.plus(need.priceBeyond(heldMillis(need.holder()))));
  }
}
