package io.asap.engine;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import io.asap.accuracy.Target;
import io.asap.rel.PartitionedSort;
import io.asap.rel.UniqueCheck;
import io.asap.workload.Query;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexInputRef;

/**
 * Lets a query's limit keep either of two rows that rank the same. A row that is merely wrong may
 * rank the same too, so the rows kept must be among those of the exact query without its limit.
 */
final class Ties {
  private final Query query;
  private final Supplier<Query> probe;
  private final Supplier<Replay> replay;

  Ties(Query query, Function<Map<String, Query>, Replay> exactly) {
    this.query = query;
    this.probe =
        Suppliers.memoize(
            () ->
                new Query(
                    query.name(),
                    query.text(),
                    unlimited(query.rel()),
                    query.schedule(),
                    Target.EXACT));
    this.replay = Suppliers.memoize(() -> exactly.apply(Map.of(query.name(), probe.get())));
  }

  /** Returns what is left of an answer's unmatched rows once those that tie are paired. */
  RowMatching excuse(RowMatching matching, Evaluation actual, List<Integer> exactColumns) {
    if (matching.extra().isEmpty()) {
      return matching;
    }
    return rankingColumns(query.rel())
        .filter(columns -> hasOnlyTrueRows(actual, exactColumns))
        .map(columns -> RowMatching.of(matching.extra(), matching.missing(), columns))
        .orElse(matching);
  }

  private boolean hasOnlyTrueRows(Evaluation actual, List<Integer> exactColumns) {
    Evaluation all = replay.get().evaluate(probe.get(), actual.time());
    return RowMatching.of(actual.rows(), all.rows(), exactColumns).extra().isEmpty();
  }

  private static RelNode unlimited(RelNode rel) {
    if (rel instanceof Sort || rel instanceof PartitionedSort || rel instanceof UniqueCheck) {
      return unlimited(rel.getInput(0));
    }
    return rel instanceof Project
        ? rel.copy(rel.getTraitSet(), List.of(unlimited(rel.getInput(0))))
        : rel;
  }

  /**
   * Returns the columns by which a limit chose the rows, if there is one and they are all shown.
   */
  private static Optional<List<Integer>> rankingColumns(RelNode rel) {
    if (rel instanceof PartitionedSort sort) {
      return Optional.of(sort.order().getKeys());
    } else if (rel instanceof Sort sort && (sort.fetch != null || sort.offset != null)) {
      return Optional.of(sort.getCollation().getKeys());
    } else if (rel instanceof Project project) {
      List<Integer> copied =
          Lists.transform(
              project.getProjects(),
              expression -> expression instanceof RexInputRef ref ? ref.getIndex() : -1);
      return rankingColumns(project.getInput())
          .filter(copied::containsAll)
          .map(columns -> columns.stream().map(copied::indexOf).toList());
    }
    return rel instanceof Sort || rel instanceof UniqueCheck
        ? rankingColumns(rel.getInput(0))
        : Optional.empty();
  }
}
