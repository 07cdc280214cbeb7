package io.asap.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Evidence;
import io.asap.accuracy.Target;
import io.asap.memo.Candidate;
import io.asap.memo.Memo;
import io.asap.memo.VolcanoMemo;
import io.asap.plan.Rules;
import io.asap.promql.PromqlFrontend;
import io.asap.rules.fixture.RuleFixture;
import io.asap.series.LabelMatcher;
import io.asap.series.MetricTable;
import io.asap.sql.SqlFrontend;
import io.asap.time.Schedule;
import io.asap.workload.Deployment;
import io.asap.workload.EventTable;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.Frameworks;
import org.assertj.core.api.ListAssert;

/** Builds a workload a query at a time, and shows what the rules make of it. */
final class WorkloadFixture {
  static final String LAST_HOUR =
      "ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR AND ts <= CURRENT_TIMESTAMP";

  private final List<Query> queries = new ArrayList<>();
  private Deployment deployment = Deployment.DEFAULT;
  private final Map<String, Map<Evidence.Fact, Double>> facts = new HashMap<>();
  private Memo memo;

  static WorkloadFixture promql(String text) {
    return new WorkloadFixture().and(text);
  }

  /**
   * Starts with a query of {@code trips(ts, city, driver, fare, km)}; {@code $hour} is the last
   * hour.
   */
  static WorkloadFixture sql(String text) {
    return new WorkloadFixture().andSql(text);
  }

  WorkloadFixture and(String promql) {
    return add(promql, new PromqlFrontend().lower(promql));
  }

  WorkloadFixture andSql(String sql) {
    SchemaPlus schema = Frameworks.createRootSchema(false);
    schema.add("trips", new Trips());
    schema.add("x", new MetricTable("x"));
    return add(sql, new SqlFrontend(schema).lower(sql.replace("$hour", LAST_HOUR)).rel());
  }

  private WorkloadFixture add(String text, RelNode rel) {
    queries.add(new Query("q" + queries.size(), text, rel, Schedule.every(10_000), Target.EXACT));
    return this;
  }

  /** Sets the schedule of the query added last. */
  WorkloadFixture on(Schedule schedule) {
    Query last = queries.remove(queries.size() - 1);
    queries.add(new Query(last.name(), last.text(), last.rel(), schedule, last.target()));
    return this;
  }

  WorkloadFixture within(ErrorMetric metric, double error) {
    return within(Target.of(metric, error));
  }

  /** Sets the target of the query added last. */
  WorkloadFixture within(Target target) {
    Query last = queries.remove(queries.size() - 1);
    queries.add(new Query(last.name(), last.text(), last.rel(), last.schedule(), target));
    return this;
  }

  /** Makes the matchers of a label the parameters of the query added last. */
  WorkloadFixture varying(String label) {
    return varying(test -> LabelMatcher.of(test).filter(it -> it.name().equals(label)).isPresent());
  }

  /** Makes some conditions the parameters of the query added last. */
  WorkloadFixture varying(Predicate<RexNode> isParameter) {
    Query last = queries.remove(queries.size() - 1);
    Set<RexNode> varying = conditions(last.rel()).filter(isParameter).collect(Collectors.toSet());
    queries.add(
        new Query(last.name(), last.text(), last.rel(), last.schedule(), last.target(), varying));
    return this;
  }

  private static Stream<RexNode> conditions(RelNode rel) {
    return Stream.concat(
        rel instanceof Filter filter
            ? RelOptUtil.conjunctions(filter.getCondition()).stream()
            : Stream.empty(),
        rel.getInputs().stream().flatMap(WorkloadFixture::conditions));
  }

  WorkloadFixture deployed(UnaryOperator<Deployment> change) {
    deployment = change.apply(deployment);
    return this;
  }

  WorkloadFixture declaring(String subject, Evidence.Fact fact, double value) {
    facts.computeIfAbsent(subject, first -> new HashMap<>()).put(fact, value);
    return this;
  }

  Workload workload() {
    return new Workload(queries, deployment, new Evidence(facts));
  }

  Memo memo() {
    if (memo == null) {
      VolcanoMemo volcano = new VolcanoMemo(workload());
      AsapRules.ALL.fill(volcano);
      memo = volcano.view();
    }
    return memo;
  }

  /** Runs the passes that come before a rule's own, and then that rule alone. */
  RuleFixture withRule(RelOptRule rule) {
    RuleFixture fixture = RuleFixture.of(workload());
    Rules all = AsapRules.ALL;
    Stream.concat(all.logical().stream(), Stream.of(all.properties()))
        .takeWhile(pass -> !pass.contains(rule))
        .forEach(pass -> fixture.given(pass.toArray(RelOptRule[]::new)));
    return fixture.withRule(rule);
  }

  /** Asserts on the candidates that a rule added, as text. It must have matched. */
  ListAssert<String> addedBy(RelOptRule rule) {
    return assertThat(withRule(rule).added());
  }

  /** Asserts on everything pruned, as "variant: reason". */
  ListAssert<String> pruned() {
    return assertThat(
        memo().groups().stream()
            .flatMap(group -> group.pruned().stream())
            .map(pruned -> pruned.variant() + ": " + pruned.reason())
            .toList());
  }

  /** Returns the logical candidates that are operators of a class. */
  List<Candidate> candidates(Class<? extends RelNode> type) {
    return memo().logical().stream().filter(candidate -> type.isInstance(candidate.rel())).toList();
  }

  static Predicate<String> has(String... parts) {
    return text -> Arrays.stream(parts).allMatch(text::contains);
  }

  private static final class Trips extends AbstractTable implements EventTable {
    @Override
    public String name() {
      return "trips";
    }

    @Override
    public int timeColumn() {
      return 0;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types
          .builder()
          .add("ts", SqlTypeName.TIMESTAMP, 3)
          .add("city", SqlTypeName.VARCHAR)
          .nullable(true)
          .add("driver", SqlTypeName.VARCHAR)
          .add("fare", SqlTypeName.DOUBLE)
          .nullable(true)
          .add("km", SqlTypeName.BIGINT)
          .build();
    }
  }
}
