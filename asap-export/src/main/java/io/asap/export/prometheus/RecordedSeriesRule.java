package io.asap.export.prometheus;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import io.asap.accuracy.Target;
import io.asap.coverage.Expressions;
import io.asap.export.prometheus.query.CarriedLabels;
import io.asap.export.prometheus.query.EditableQuery;
import io.asap.export.prometheus.query.PanelTemplate;
import io.asap.export.prometheus.query.Promql;
import io.asap.memo.Candidate;
import io.asap.memo.Group;
import io.asap.memo.MemoCall;
import io.asap.memo.RuleConfig;
import io.asap.memo.WorkloadRule;
import io.asap.normalize.Normalizer;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.series.LabelMatcher;
import io.asap.series.MetricTable;
import io.asap.series.SeriesSelector;
import io.asap.workload.Query;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Offers a query as one that reads recorded series, as Calcite substitutes materialized views. A
 * rule's cost lies on the scan of its metric, so all of its readers share it.
 *
 * <pre>
 *   Aggregate(pod; SUM)                        Aggregate(pod; SUM)
 *     Filter(namespace = ?)                      Aggregate(series; CURRENT)
 *       Aggregate(namespace, pod; SUM)    =&gt;       TimeRange
 *         Aggregate(series; RATE)                    Filter(namespace = ?)
 *           TimeRange                                  Scan(asap:namespace_pod:...)
 * </pre>
 *
 * <p>A promise holds for a whole query: a ratio of a recorded sum and a live one is the value of no
 * single time. So it fires only on roots, and offers the highest and the lowest cut through each. A
 * root's third column numbers its way, which also keeps other queries from reading it.
 */
final class RecordedSeriesRule extends WorkloadRule {
  private final Ways ways;

  /** The ways to ask the queries of one memo. */
  static final class Ways {
    private final RuleCatalog catalog;
    private final EarlierRules earlier;
    private final SeriesCounts counts;
    private final Predicate<EditableQuery> mayEstimate;
    private final List<Rewrite> all = new ArrayList<>();
    private final Map<String, EditableQuery> byName = new HashMap<>();
    private final Map<Group, Optional<String>> recordable = new HashMap<>();

    Ways(
        RuleCatalog catalog,
        EarlierRules earlier,
        SeriesCounts counts,
        Predicate<EditableQuery> mayEstimate) {
      this.catalog = catalog;
      this.earlier = earlier;
      this.counts = counts;
      this.mayEstimate = mayEstimate;
    }

    /** Returns the query of a workload that stands for one of the user's. */
    Query register(EditableQuery query) {
      byName.put(query.name(), query);
      RelNode root =
          root(
              query.isRule()
                  ? earlier.readBy(query, mayEstimate)
                  : new Rewrite(
                      query,
                      CarriedLabels.widen(query.printed()),
                      List.of(),
                      List.of(),
                      List.of()));
      Set<RexNode> parameters =
          Promql.operators(root)
              .filter(Filter.class::isInstance)
              .flatMap(filter -> RelOptUtil.conjunctions(((Filter) filter).getCondition()).stream())
              .filter(RecordedSeriesRule::isParameter)
              .collect(toImmutableSet());
      return new Query(
          query.name(), query.printed(), root, query.schedule(), Target.EXACT, parameters);
    }

    /** Returns the way that a root stands for. */
    Rewrite of(RelNode root) {
      return all.get(RexLiteral.intValue(((Project) root).getProjects().get(2)));
    }

    /** Returns every rule that some way reads. */
    Set<RecordingRule> rules() {
      return all.stream()
          .flatMap(way -> way.reads().stream())
          .map(RecordedVector.Read::rule)
          .collect(toImmutableSet());
    }

    /** Adds a way to ask the query whose root a rule has matched. */
    void offer(MemoCall call, Rewrite way) {
      call.transformTo(new Normalizer(call.matched().rel().getCluster()).normalize(root(way)));
    }

    /** Returns a rule that fires on each root. */
    static RelOptRule onRoots(Function<RuleConfig, RelRule<RuleConfig>> rule) {
      return RuleConfig.of(rule, b -> b.operand(Project.class).predicate(Ways::isRoot).anyInputs())
          .toRule();
    }

    private static boolean isRoot(Project project) {
      return project.getProjects().size() == 3
          && project.getProjects().get(2).getType().getSqlTypeName() == SqlTypeName.INTEGER;
    }

    private RelNode root(Rewrite way) {
      String text = way.text();
      for (DerivedRule rule : way.derived()) {
        text = counts.readingSource(text, rule);
      }
      RelNode vector = Promql.FRONTEND.lower(text);
      RexBuilder rex = vector.getCluster().getRexBuilder();
      List<RexNode> columns = new ArrayList<>(Expressions.columnsOf(vector));
      RelDataType value = columns.get(1).getType();
      if (!value.isNullable()) {
        columns.set(
            1,
            rex.makeAbstractCast(
                rex.getTypeFactory().createTypeWithNullability(value, true),
                columns.get(1),
                false));
      }
      columns.add(rex.makeExactLiteral(BigDecimal.valueOf(all.size())));
      all.add(way);
      return Expressions.project(vector, columns);
    }

    private Optional<String> recordable(Group group) {
      RelNode rel = group.definition().rel();
      boolean isVector =
          group.rowType().getFieldCount() == 2
              || (rel instanceof Project project && isRoot(project));
      return recordable.computeIfAbsent(
          group,
          any ->
              isVector && RuleCatalog.canRecord(rel)
                  ? Promql.PRINTER.print(rel)
                  : Optional.empty());
    }
  }

  RecordedSeriesRule(RuleConfig config, Ways ways) {
    super(config);
    this.ways = ways;
  }

  @Override
  protected void apply(MemoCall call) {
    Rewrite start = ways.of(call.matched().rel());
    EditableQuery query = start.query();
    Map<String, Rewrite> found = new TreeMap<>();
    for (boolean estimates : ways.mayEstimate.test(query) ? List.of(false, true) : List.of(false)) {
      for (boolean highest : List.of(false, true)) {
        CutSearch search = new CutSearch(query, highest, estimates);
        RelNode tree = search.of(call.group()).orElse(null);
        if (tree != null) {
          List<RecordedVector.Read> reads =
              Promql.operators(tree)
                  .filter(RecordedVector.class::isInstance)
                  .map(leaf -> ((RecordedVector) leaf).read)
                  .toList();
          Promql.PRINTER
              .print(tree)
              .filter(any -> !reads.isEmpty())
              .map(text -> start.reading(text, reads, List.copyOf(search.emptyTerms)))
              .filter(way -> !way.mixesTimes())
              .ifPresent(way -> found.put(way.text(), way));
        }
      }
    }
    found.values().forEach(way -> ways.offer(call, way));
  }

  private static boolean isParameter(RexNode condition) {
    return LabelMatcher.of(condition).filter(PanelTemplate::isParameter).isPresent();
  }

  /** Replaces groups of one query: all that hold samples for a panel, and any for a rule. */
  private final class CutSearch {
    private final EditableQuery query;
    private final boolean highest;
    private final boolean estimates;
    private final Set<String> emptyTerms = new TreeSet<>();
    private final Map<Group, Optional<RelNode>> done = new HashMap<>();

    CutSearch(EditableQuery query, boolean highest, boolean estimates) {
      this.query = query;
      this.highest = highest;
      this.estimates = estimates;
    }

    Optional<RelNode> of(Group group) {
      Optional<RelNode> result = done.get(group);
      if (result == null) {
        result =
            highest
                ? read(group, "").or(() -> below(group))
                : below(group).or(() -> read(group, ""));
        done.put(group, result);
      }
      return result;
    }

    /** A member other than the definition has a parameter pulled up, and so allows a higher cut. */
    private Optional<RelNode> below(Group group) {
      Candidate definition = group.definition();
      return group.members().stream()
          .sorted(Comparator.comparing(member -> member.equals(definition) == highest))
          .map(this::over)
          .filter(Optional::isPresent)
          .findFirst()
          .orElse(Optional.empty());
    }

    private Optional<RelNode> over(Candidate member) {
      RelNode rel = member.rel();
      if (rel instanceof TimeRange || rel instanceof Subquery) {
        return Optional.empty();
      } else if (rel instanceof Filter filter
          && RelOptUtil.conjunctions(filter.getCondition()).stream()
              .allMatch(RecordedSeriesRule::isParameter)) {
        return read(
            member.inputs().get(0),
            new SeriesSelector(
                    MetricTable.ALL.name(),
                    new LinkedHashSet<>(LabelMatcher.in(filter.getCondition())))
                .toString());
      }
      List<RelNode> inputs = new ArrayList<>();
      int replaced = 0;
      for (Group input : member.inputs()) {
        Optional<RelNode> replacement = of(input);
        replaced += replacement.isPresent() ? 1 : 0;
        inputs.add(replacement.orElse(input.subset()));
      }
      return (query.isRule() ? replaced > 0 : replaced == inputs.size())
          ? Optional.of(inputs.isEmpty() ? rel : rel.copy(rel.getTraitSet(), inputs))
          : Optional.empty();
    }

    private Optional<RelNode> read(Group group, String filter) {
      Optional<EditableQuery> owner = query.isRule() ? firstSharer(group) : Optional.of(query);
      if (owner.isEmpty() && !estimates) {
        return Optional.empty();
      }
      ways.recordable(group)
          .filter(text -> estimates && ways.catalog.isEmptyTerm(query, text))
          .ifPresent(emptyTerms::add);
      return ways.recordable(group)
          .flatMap(
              text ->
                  (estimates
                          ? ways.catalog.parts(query, text, filter)
                          : Optional.<RecordedVector.Read>empty())
                      .or(() -> owner.flatMap(it -> ways.catalog.whole(it, text, filter))))
          .map(read -> new RecordedVector(group, read));
    }

    /** Returns the first of the rules that have an expression, if this rule's group has several. */
    private Optional<EditableQuery> firstSharer(Group group) {
      List<EditableQuery> sharers =
          group.queries().stream()
              .map(reader -> requireNonNull(ways.byName.get(reader.name())))
              .filter(other -> Objects.equals(other.group(), query.group()))
              .sorted(Comparator.comparingInt(EditableQuery::position))
              .toList();
      return sharers.size() > 1 ? Optional.of(sharers.get(0)) : Optional.empty();
    }
  }
}
