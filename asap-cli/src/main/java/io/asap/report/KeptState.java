package io.asap.report;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import com.google.common.graph.Traverser;
import com.google.common.math.LongMath;
import io.asap.coverage.Coverage;
import io.asap.coverage.SelectProject;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.plan.PlannedQuery;
import io.asap.rel.Operators;
import io.asap.rel.ResultKind;
import io.asap.rel.WindowChain;
import io.asap.series.MetricTable;
import io.asap.time.Durations;
import io.asap.time.Grid;
import io.asap.time.Span;
import io.asap.trait.StateType;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;

/** Describes what a node keeps, with the filters and keys that tell it from its neighbours. */
public record KeptState(PlanNode node) {
  private static final int SOURCES_NAMED = 2;

  /** What is kept, from the most prepared to the least. */
  public enum Kind {
    RESULTS("results"),
    WINDOWS("windows of states"),
    RAW("raw rows");

    private final String words;

    Kind(String words) {
      this.words = words;
    }

    @Override
    public String toString() {
      return words;
    }
  }

  /** Returns what a query's operators read at an evaluation, such as {@code raw rows}. */
  public static String readBy(PlannedQuery query, Plan plan) {
    Set<Kind> kinds = EnumSet.noneOf(Kind.class);
    Traverser<Integer> walk =
        Traverser.forGraph(
            id -> plan.nodes().get(id).isKept() ? List.of() : plan.nodes().get(id).inputs());
    for (int id : walk.breadthFirst(query.node())) {
      PlanNode node = plan.nodes().get(id);
      if (node.isKept()) {
        kinds.add(new KeptState(node).kind());
      } else if (node.rel() instanceof TableScan) {
        kinds.add(Kind.RAW);
      }
    }
    // The finished steps of a template's graph lie in a cache, which is no node of the plan.
    boolean cached =
        !query.query().varying().isEmpty() && query.query().schedule().repeatsResults();
    return kinds.isEmpty()
        ? "constants"
        : kinds.stream()
            .map(Kind::toString)
            .collect(joining(", ", cached ? "cached steps, " : "", ""));
  }

  public Kind kind() {
    return switch (node.kind()) {
      case ROWS, STATE -> Kind.RESULTS;
      case STATE_WINDOWS -> Kind.WINDOWS;
      case STREAM, ROW_WINDOWS -> Kind.RAW;
    };
  }

  /** Returns what it holds, as in {@code ddsketch alpha=0.01} or {@code sum(amount) by city}. */
  public String content() {
    if (StateType.familyOf(node.rel()).isEmpty()) {
      return kind() == Kind.RAW ? "raw rows" : "results of " + Operators.name(node.rel());
    }
    Coverage state = Coverage.of(node.rel());
    ExpressionText text = ExpressionText.over(state.base());
    // A metric's samples, and a state to each of its series, go unsaid.
    boolean ofMetric = state.table().orElse(null) instanceof MetricTable;
    String arguments = text.list(state.arguments());
    String keys = text.list(state.keys());
    return (state.family().name()
                + (arguments.isEmpty() || (ofMetric && arguments.matches("val(, ts)?"))
                    ? " "
                    : "(" + arguments + ") ")
                + node.traits().parameters())
            .strip()
        + (keys.isEmpty() || (ofMetric && keys.equals("labels")) ? "" : " by " + keys);
  }

  /** Returns the rows that it is made of, as in <code>requests_total{code=~"5.."}</code>. */
  public String source() {
    Set<String> sources = new LinkedHashSet<>();
    addSources(node.rel(), sources, Sets.newIdentityHashSet());
    int more = sources.size() - SOURCES_NAMED;
    return sources.isEmpty()
        ? "constants"
        : sources.stream()
            .limit(SOURCES_NAMED)
            .collect(joining(" and ", "", more > 0 ? " and " + more + " more" : ""));
  }

  private static void addSources(RelNode rel, Set<String> sources, Set<RelNode> seen) {
    if (!seen.add(rel)) {
      return;
    }
    RelNode base = rel;
    List<RexNode> conditions = new ArrayList<>();
    if (StateType.familyOf(rel).isPresent()) {
      Coverage state = Coverage.of(rel);
      base = state.base();
      conditions.addAll(state.conditions());
    } else if (ResultKind.of(rel) == ResultKind.STREAM) {
      SelectProject rows = SelectProject.of(rel);
      base = rows.base();
      conditions.addAll(rows.conditions());
    }
    if (base instanceof TableScan scan) {
      String name = Util.last(scan.getTable().getQualifiedName());
      sources.add(
          ExpressionText.over(scan)
              .selection(name.equals(MetricTable.ALL.name()) ? "" : name, conditions));
    } else {
      rel.getInputs().forEach(input -> addSources(input, sources, seen));
    }
  }

  /** Returns how far back it holds, as in {@code 60 × 1m}; nothing if it has only the newest. */
  public String extent() {
    if (node.retainedMillis() >= Span.FOREVER) {
      return "all time";
    } else if (node.rel() instanceof WindowChain chain) {
      return windowCount(chain).orElseThrow() + " × " + width(chain);
    }
    // A range that includes its start is held for a millisecond more, which goes unsaid.
    long millis = node.retainedMillis();
    return millis > 0
        ? Durations.format(millis > 1 && millis % 1000 == 1 ? millis - 1 : millis)
        : "";
  }

  /**
   * Returns a chain's width and phase, without the millisecond that says which end a window holds.
   */
  public static String width(WindowChain chain) {
    Grid grid = chain.grid();
    long phase = grid.phaseMillis();
    return new Grid(grid.widthMillis(), phase % 1000 == 999 ? phase + 1 : phase).toString();
  }

  /** Returns how many windows its chain keeps, unless that keeps them all. */
  public OptionalLong windowCount(WindowChain chain) {
    return node.retainedMillis() >= Span.FOREVER
        ? OptionalLong.empty()
        : OptionalLong.of(
            LongMath.divide(
                node.retainedMillis(), chain.grid().widthMillis(), RoundingMode.CEILING));
  }
}
