package io.asap.page;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.google.common.collect.Multimaps;
import com.google.common.primitives.Ints;
import io.asap.memo.Pruned;
import io.asap.page.GroupAlternatives.Rival;
import io.asap.page.GroupAlternatives.Verdict;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.Planning;
import io.asap.rel.Operators;
import io.asap.report.KeptState;
import io.asap.trait.Lifetime;
import io.asap.trait.Traits;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/**
 * What the page tells of a node that is chosen. Texts are given by their numbers, and records are
 * written as arrays, which {@code data.js} reads in the same order.
 *
 * @param kept null if it holds nothing between evaluations
 * @param rivals its own candidate first
 * @param omitted how many rivals and reasons for pruning are left out
 */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
record NodeFacts(
    Operator operator,
    float cost,
    long bytes,
    @Nullable Kept kept,
    List<Row> rivals,
    List<Pruning> pruned,
    int omitted) {
  /** The rows of candidates in a page, which are most of its size. */
  private static final int ROWS_IN_ALL = 100_000;

  private static final int FEWEST_ROWS = 4;
  private static final int MOST_ROWS = 200;
  private static final int VARIANTS_SHOWN = 4;

  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  record Operator(int name, int arguments, int traits) {
    static Operator of(RelNode rel, Numbering<String> texts) {
      return new Operator(
          texts.of(Operators.name(rel)),
          texts.of(Caption.arguments(rel)),
          texts.of(Traits.of(rel).toString().replace("; " + Lifetime.NONE, "; not kept")));
    }
  }

  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  record Kept(int content, int source, int extent) {
    static Kept of(KeptState state, Numbering<String> texts) {
      return new Kept(
          texts.of(state.content()), texts.of(state.source()), texts.of(state.extent()));
    }
  }

  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  record Row(Operator operator, int verdict, @Nullable Float cost, int reason) {}

  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  record Pruning(int what, int reason) {}

  static List<NodeFacts> of(Planning planning, Plan plan, Numbering<String> texts) {
    GroupAlternatives rivals = new GroupAlternatives(planning, plan);
    int rows =
        Ints.constrainToRange(ROWS_IN_ALL / (plan.nodes().size() + 1), FEWEST_ROWS, MOST_ROWS);
    return plan.nodes().stream().map(node -> of(node, rivals.of(node), rows, texts)).toList();
  }

  private static NodeFacts of(PlanNode node, List<Rival> all, int rows, Numbering<String> texts) {
    List<Rival> shown = varied(all, rows);
    List<Pruned> prunings = all.isEmpty() ? List.of() : all.get(0).candidate().group().pruned();
    Collection<Collection<Pruned>> alike =
        Multimaps.index(prunings, Pruned::reason).asMap().values();
    List<Pruning> pruned = alike.stream().limit(rows / 2).map(p -> pruning(p, texts)).toList();
    return new NodeFacts(
        Operator.of(node.rel(), texts),
        (float) node.cost(),
        Math.round(node.bytes()),
        node.isKept() ? Kept.of(new KeptState(node), texts) : null,
        shown.stream().map(rival -> row(rival, texts)).toList(),
        pruned,
        all.size() - shown.size() + alike.size() - pruned.size());
  }

  /** Keeps the best of each operator and verdict ahead of the variants of one. */
  private static List<Rival> varied(List<Rival> rivals, int most) {
    record Sort(Class<?> operator, Verdict verdict) {}
    Set<Sort> seen = new HashSet<>();
    Stream<Rival> firsts =
        rivals.stream()
            .filter(r -> seen.add(new Sort(r.candidate().rel().getClass(), r.verdict())));
    Set<Rival> kept =
        Stream.concat(firsts, rivals.stream()).distinct().limit(most).collect(Collectors.toSet());
    return rivals.stream().filter(kept::contains).toList();
  }

  private static Row row(Rival rival, Numbering<String> texts) {
    return new Row(
        Operator.of(rival.candidate().rel(), texts),
        texts.of(rival.verdict().name()),
        Double.isFinite(rival.cost()) ? (float) rival.cost() : null,
        texts.of(rival.reason()));
  }

  private static Pruning pruning(Collection<Pruned> alike, Numbering<String> texts) {
    List<String> variants =
        alike.stream().map(p -> Operators.name(p.rel()) + " as " + p.variant()).distinct().toList();
    int more = variants.size() - VARIANTS_SHOWN;
    String what =
        variants.stream()
            .limit(VARIANTS_SHOWN)
            .collect(joining("\n", "", more > 0 ? "\nand " + more + " more" : ""));
    return new Pruning(texts.of(what), texts.of(alike.iterator().next().reason()));
  }
}
