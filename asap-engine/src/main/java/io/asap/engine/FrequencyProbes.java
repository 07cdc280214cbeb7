package io.asap.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.coverage.Expressions;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.rel.Ranking;
import io.asap.runtime.Membership;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Measures frequency error, which needs the true score of every item and not just of the top k.
 *
 * <p>Each query gets a probe: the same exact query without its limit. The error of a returned item
 * is how far its score is off, or by how much an item that was left out outweighs it, whichever is
 * more, as a share of its partition's total weight. If the answer is certified, or membership must
 * be exact, no such item is excused.
 */
final class FrequencyProbes implements ErrorMeasure {
  /**
   * A query of all items.
   *
   * @param query yields the answer's columns, then the score and then the partition
   */
  private record Probe(Query query, int k, List<Integer> exact, List<Integer> scores) {
    int width() {
      return exact.size() + scores.size();
    }

    double score(@Nullable Object[] row) {
      return row[width()] instanceof Number score ? score.doubleValue() : 0;
    }

    List<@Nullable Object> partition(@Nullable Object[] row) {
      return Util.skip(Arrays.asList(row), width() + 1);
    }
  }

  /**
   * What a returned score is measured against.
   *
   * @param outweighed by how much the heaviest item that was left out exceeds it
   */
  private record Truth(double score, double outweighed, double total) {}

  private final Map<String, Probe> probes = new LinkedHashMap<>();
  private final List<Truth> truths = new ArrayList<>();
  private final Supplier<Replay> replay;

  FrequencyProbes(Plan plan, Function<Map<String, Query>, Replay> exactly) {
    for (PlannedQuery planned : plan.queries()) {
      if (planned.guarantee().metric() == ErrorMetric.FREQUENCY) {
        Query query = planned.query();
        probes.put(query.name(), probe(planned, query.rel(), Expressions.columnsOf(query.rel())));
      }
    }
    replay = Suppliers.memoize(() -> exactly.apply(Maps.transformValues(probes, Probe::query)));
  }

  /** Above its limit, a top-k's error passes only through operators that keep every row. */
  private static Probe probe(PlannedQuery planned, RelNode rel, List<RexNode> shown) {
    Ranking ranking = Ranking.of(rel).orElse(null);
    if (rel instanceof Project project) {
      return probe(
          planned,
          project.getInput(),
          shown.stream().map(column -> Expressions.inline(column, project.getProjects())).toList());
    } else if (ranking == null) {
      return probe(planned, rel.getInput(0), shown);
    }
    List<RexNode> ranked = Expressions.columnsOf(rel);
    List<RexNode> columns = new ArrayList<>(shown);
    columns.add(ranked.get(ranking.leadingKey().getFieldIndex()));
    ranking.partition().forEach(key -> columns.add(ranked.get(key)));
    Query query = planned.query();
    RelNode all = Expressions.project(rel.getInput(0), columns);
    Map<Boolean, List<Integer>> isExact =
        IntStream.range(0, shown.size())
            .boxed()
            .collect(Collectors.partitioningBy(column -> planned.columns().get(column).isExact()));
    return new Probe(
        new Query(query.name(), query.text(), all, query.schedule(), Target.EXACT),
        ranking.k(),
        requireNonNull(isExact.get(true)),
        requireNonNull(isExact.get(false)));
  }

  /**
   * Returns the items that the answer chose, with tickets for their scores, and as many of the
   * heaviest others as it should have returned besides.
   */
  @Override
  public List<@Nullable Object[]> reference(Evaluation actual, Evaluation exact) {
    Probe probe = probes.get(exact.query().name());
    if (probe == null) {
      return exact.rows();
    }
    List<@Nullable Object[]> items = replay.get().evaluate(probe.query(), exact.time()).rows();
    // Rows that show too little to tell them apart pair from the highest score down.
    RowMatching matching =
        RowMatching.of(negated(actual.rows(), probe), negated(items, probe), probe.exact());
    List<@Nullable Object[]> chosen =
        Lists.transform(Lists.reverse(matching.pairs()), RowMatching.RowPair::expected);
    ListMultimap<List<@Nullable Object>, @Nullable Object[]> leftOut =
        Multimaps.index(
            matching.missing().stream()
                .sorted(Comparator.comparingDouble(probe::score).reversed())
                .toList(),
            probe::partition);
    Map<List<@Nullable Object>, Double> totals =
        items.stream()
            .collect(
                Collectors.groupingBy(probe::partition, Collectors.summingDouble(probe::score)));
    boolean mustBeTop =
        actual.membership() == Membership.CERTIFIED || actual.query().target().exactMembership();

    truths.clear();
    Multiset<List<@Nullable Object>> returned = HashMultiset.create();
    List<@Nullable Object[]> reference = new ArrayList<>();
    for (@Nullable Object[] item : chosen) {
      List<@Nullable Object> partition = probe.partition(item);
      if (returned.add(partition, 1) < probe.k()) {
        double score = probe.score(item);
        double rival = leftOut.get(partition).stream().findFirst().map(probe::score).orElse(score);
        double outweighed =
            rival < score || RowMatching.same(rival, score)
                ? 0
                : mustBeTop ? Double.POSITIVE_INFINITY : rival - score;
        truths.add(new Truth(score, outweighed, requireNonNull(totals.get(partition))));
        reference.add(shown(item, probe, truths.size() - 1.0));
      }
    }
    for (List<@Nullable Object> partition : leftOut.keySet()) {
      leftOut.get(partition).stream()
          .limit(Math.max(0, probe.k() - returned.count(partition)))
          .forEach(item -> reference.add(shown(item, probe, probe.score(item))));
    }
    return reference;
  }

  @Override
  public boolean hasTrueValues() {
    return false;
  }

  @Override
  public double error(double value, double ticket) {
    Truth truth = truths.get((int) ticket);
    double off = RowMatching.same(value, truth.score()) ? 0 : Math.abs(value - truth.score());
    double error = Math.max(off, truth.outweighed());
    return error == 0 ? 0 : error / Math.abs(truth.total());
  }

  private static List<@Nullable Object[]> negated(List<@Nullable Object[]> rows, Probe probe) {
    return rows.stream()
        .map(
            row -> {
              @Nullable Object[] copy = row.clone();
              for (int column : probe.scores()) {
                copy[column] = row[column] instanceof Number score ? -score.doubleValue() : null;
              }
              return copy;
            })
        .toList();
  }

  /** Returns an item's row as the answer shows it, with a number in place of its score. */
  private static @Nullable Object[] shown(@Nullable Object[] item, Probe probe, double number) {
    @Nullable Object[] row = Arrays.copyOf(item, probe.width());
    probe.scores().forEach(column -> row[column] = item[column] == null ? null : number);
    return row;
  }
}
