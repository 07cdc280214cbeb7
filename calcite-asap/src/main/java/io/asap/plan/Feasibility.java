package io.asap.plan;

import com.google.common.collect.Sets;
import io.asap.memo.Candidate;
import io.asap.memo.Group;
import io.asap.memo.Memo;
import io.asap.memo.Pruned;
import io.asap.rel.ResultKind;
import io.asap.selection.Problem;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;

/** Explains a query that the deployment leaves no way to answer, in the words of the rules. */
final class Feasibility {
  private final Memo memo;
  private final BitSet runnable;
  private final Set<Candidate> visited = new HashSet<>();

  /** What stops the operators that the memo has, and then why it has no others. */
  private final Set<String> limits = new LinkedHashSet<>();

  private final Set<String> omissions = new LinkedHashSet<>();

  private Feasibility(Memo memo, BitSet runnable) {
    this.memo = memo;
    this.runnable = runnable;
  }

  static Optional<String> obstacle(Memo memo, Problem problem) {
    Feasibility feasibility = new Feasibility(memo, runnable(problem));
    for (int query = 0; query < problem.goals().size(); query++) {
      if (feasibility.explain(memo.roots().get(query), memo.edges().admissibleAnswers(query))) {
        return Optional.of(
            "query %s has no plan within its accuracy target and the deployment's limits: %s"
                .formatted(
                    problem.goals().get(query).query(),
                    String.join("; ", Sets.union(feasibility.limits, feasibility.omissions))));
      }
    }
    return Optional.empty();
  }

  private static BitSet runnable(Problem problem) {
    BitSet runnable = new BitSet();
    int before;
    do {
      before = runnable.cardinality();
      for (int id = 0; id < problem.options().size(); id++) {
        if (!runnable.get(id)
            && problem.options().get(id).inputs().stream()
                .allMatch(
                    feeds -> feeds.stream().anyMatch(feed -> runnable.get(feed.producer())))) {
          runnable.set(id);
        }
      }
    } while (runnable.cardinality() > before);
    return runnable;
  }

  /** Returns whether none of an input's producers can run, and if so notes why, deepest first. */
  private boolean explain(Group group, List<Candidate> producers) {
    if (producers.stream().anyMatch(producer -> runnable.get(producer.id()))) {
      return false;
    }
    for (Candidate producer : producers) {
      if (visited.add(producer)) {
        for (int input = 0; input < producer.inputs().size(); input++) {
          explain(producer.inputs().get(input), memo.edges().admissibleProducers(producer, input));
        }
      }
    }
    String sizeReason = null;
    for (Pruned pruned : group.pruned()) {
      if (!pruned.isPhysical() && group.kind() == ResultKind.ROWS) {
        // Another way to compute the group, such as a family that is switched off.
        omissions.add(pruned.reason());
      } else if (producers.stream()
          .noneMatch(producer -> isVariant(producer.rel(), pruned.rel()))) {
        if (pruned.isPhysical()) {
          limits.add(pruned.reason());
        } else {
          // Sizes are pruned last and smallest first, and the largest came closest.
          sizeReason = pruned.reason();
        }
      }
    }
    if (sizeReason != null) {
      omissions.add(sizeReason);
    }
    return true;
  }

  /** An operator that is offered in some variant is held up by its inputs, not by its prunings. */
  private static boolean isVariant(RelNode offered, RelNode pruned) {
    return pruned.getClass().isInstance(offered) && pruned.getInputs().equals(offered.getInputs());
  }
}
