package io.asap.jdbc;

import static java.util.Objects.requireNonNull;

import io.asap.accuracy.Target;
import io.asap.coverage.Expressions;
import io.asap.data.StoredTable;
import io.asap.database.PushedQuery;
import io.asap.engine.PromqlTable;
import io.asap.function.TimeExpression;
import io.asap.normalize.Rewrites;
import io.asap.runtime.operator.EnumerableInput;
import io.asap.runtime.operator.JavaCalls;
import io.asap.sql.SqlInspection;
import io.asap.sql.postgresql.PostgresSql;
import io.asap.workload.EventTable;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.jdbc.JdbcTableScan;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RepeatUnion;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.TableModify;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeFactoryImpl;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.TransientTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a statement into the parts that ASAP plans, those that PostgreSQL runs, and those that
 * Calcite does.
 *
 * <pre>
 *   Aggregate(MEDIAN)            ASAP
 *     Join                       ASAP
 *       Scan(flights)            ASAP
 *       Correlate                Calcite
 *         Scan(a database)       Calcite
 *         Uncollect              Calcite
 * </pre>
 *
 * <p>Calcite's operators say nothing about errors, so every part below one of them is exact.
 */
final class Splitter {
  private static final List<Class<? extends RelNode>> OPERATORS =
      List.of(
          LogicalFilter.class,
          LogicalProject.class,
          LogicalAggregate.class,
          LogicalJoin.class,
          LogicalSort.class,
          SetOp.class,
          LogicalValues.class);

  private final SharedWorkload workload;
  private final UnaryOperator<RelNode> optimizer;

  /**
   * Whether Calcite runs only the operators that neither ASAP nor PostgreSQL can, so that an
   * expression means the same over any table. Otherwise it runs all that does not need a plan.
   */
  private final boolean avoidsCalcite;

  private int variables;

  /** Creates a splitter, given the step that makes Calcite's logical operators physical. */
  Splitter(SharedWorkload workload, boolean avoidsCalcite, UnaryOperator<RelNode> optimizer) {
    this.avoidsCalcite = avoidsCalcite;
    this.workload = workload;
    this.optimizer = optimizer;
  }

  /** Returns whether stock Calcite cannot run an operator, or a target lets a sketch do so. */
  static boolean needsPlan(RelNode node, Target target) {
    return PromqlTable.isScan(node) || SqlInspection.needsPlan(node, target);
  }

  Fragment split(RelNode rel, Target target) {
    if (avoidsCalcite && rel instanceof TableModify) {
      // The database changes its table only by rows that it computes.
      return new Splitter(workload, false, optimizer).split(rel, target);
    }
    RelNode apart = avoidsCalcite ? Rewrites.bottomUp(rel, Splitter::pushableFirst) : rel;
    return isPlanned(apart, target) ? planned(apart, target) : other(apart);
  }

  /** Puts the conditions that a database can test into a filter of their own. */
  private static RelNode pushableFirst(RelNode node) {
    if (!(node instanceof Filter filter)
        || PushedQuery.onlyDatabase(node).isEmpty()
        || !standsAlone(node)
        || !filter.getVariablesSet().isEmpty()) {
      return node;
    }
    Map<Boolean, List<RexNode>> conjuncts =
        RelOptUtil.conjunctions(filter.getCondition()).stream()
            .collect(
                Collectors.partitioningBy(
                    conjunct ->
                        PostgresSql.canWrite(conjunct, node.getCluster().getRexBuilder())
                            && !Expressions.canFail(
                                conjunct, call -> TimeExpression.isTime(call))));
    return requireNonNull(conjuncts.get(false)).stream()
            .allMatch(conjunct -> PostgresSql.canWrite(conjunct, node.getCluster().getRexBuilder()))
        ? node
        : Expressions.filter(
            Expressions.filter(filter.getInput(), requireNonNull(conjuncts.get(true))),
            requireNonNull(conjuncts.get(false)));
  }

  private Optional<PushedQuery> database(RelNode rel) {
    return avoidsCalcite ? PushedQuery.of(rel) : Optional.empty();
  }

  private Fragment other(RelNode rel) {
    return database(rel)
        .<Fragment>map(
            database ->
                new DatabasePart(
                    database, workload.engine().data().databases().beforePushDown(rel)))
        .orElseGet(() -> calcite(rel));
  }

  private PlannedPart planned(RelNode rel, Target target) {
    Map<String, Fragment> inputs = new LinkedHashMap<>();
    return new PlannedPart(workload, cutPlanned(rel, target, inputs), target, inputs);
  }

  private RelNode cutPlanned(RelNode rel, Target target, Map<String, Fragment> inputs) {
    if (rel instanceof TableScan scan && isStored(scan) && EventTable.of(scan).isEmpty()) {
      // The name that a recurring query has for it.
      StoredTable table = scan.getTable().unwrapOrThrow(StoredTable.class);
      return scan(rel, table.name(), table);
    }
    if (isPlanned(rel, target) || SqlInspection.nodes(rel).allMatch(Splitter::isLocal)) {
      return withInputs(rel, input -> cutPlanned(input, target, inputs));
    }
    String name = "input" + variables++;
    inputs.put(name, other(rel));
    return scan(rel, name, new VariableTable(name, rel.getRowType()));
  }

  private CalcitePart calcite(RelNode rel) {
    Map<EnumerableInput, PlannedPart> inputs = new LinkedHashMap<>();
    JavaCalls calls =
        new JavaCalls(
            rel.getCluster().getRexBuilder(),
            avoidsCalcite && SqlInspection.nodes(rel).noneMatch(JdbcTableScan.class::isInstance));
    return new CalcitePart(optimizer.apply(calls.in(cutCalcite(rel, inputs))), inputs, calls);
  }

  private RelNode cutCalcite(RelNode rel, Map<EnumerableInput, PlannedPart> inputs) {
    if (!isPlanned(rel, Target.EXACT)) {
      return Rewrites.executable(withInputs(rel, input -> cutCalcite(input, inputs)));
    }
    EnumerableInput leaf =
        new EnumerableInput(rel.getCluster(), rel.getRowType(), "input" + variables++);
    inputs.put(leaf, planned(rel, Target.EXACT));
    return leaf;
  }

  private boolean isPlanned(RelNode rel, Target target) {
    if (!isPlannable(rel) || database(rel).isPresent()) {
      return false;
    }
    // Calcite's window functions are often wrong.
    boolean isOwn =
        (rel instanceof TableScan scan && isStored(scan))
            || rel instanceof Values
            || (rel instanceof Project project && project.containsOver())
            || rel.getInputs().stream().anyMatch(input -> database(input).isPresent());
    return (avoidsCalcite && isOwn)
        || needsPlan(rel, target)
        || rel.getInputs().stream().anyMatch(input -> isPlanned(input, target));
  }

  private static boolean isPlannable(RelNode rel) {
    return (rel instanceof TableScan || OPERATORS.stream().anyMatch(type -> type.isInstance(rel)))
        && SqlInspection.subqueries(rel).isEmpty()
        && Stream.concat(Stream.of(rel), rel.getInputs().stream())
            .noneMatch(Splitter::hasDateObjects)
        && standsAlone(rel);
  }

  /** The runtime computes with times as numbers, which some adapters do not give it. */
  private static boolean hasDateObjects(RelNode rel) {
    return RelOptUtil.getFieldTypeList(rel.getRowType()).stream()
        .anyMatch(
            type ->
                type instanceof RelDataTypeFactoryImpl.JavaType java
                    && Date.class.isAssignableFrom(java.getJavaClass()));
  }

  /** Returns false within a correlated or a recursive query, whose rows depend on what is above. */
  private static boolean standsAlone(RelNode rel) {
    return RelOptUtil.getVariablesUsed(rel).isEmpty() && !readsIteration(rel);
  }

  private static boolean readsIteration(RelNode rel) {
    return rel instanceof TableScan scan
        ? scan.getTable().maybeUnwrap(TransientTable.class).isPresent()
        : !(rel instanceof RepeatUnion)
            && rel.getInputs().stream().anyMatch(Splitter::readsIteration);
  }

  private static boolean isLocal(RelNode node) {
    return node instanceof TableScan scan ? isStored(scan) : isPlannable(node);
  }

  private static boolean isStored(TableScan scan) {
    return scan.getTable().maybeUnwrap(StoredTable.class).isPresent();
  }

  private static RelNode withInputs(RelNode rel, UnaryOperator<RelNode> rewrite) {
    List<RelNode> inputs = rel.getInputs().stream().map(rewrite).toList();
    return inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs);
  }

  private static RelNode scan(RelNode replaced, String name, Table table) {
    return LogicalTableScan.create(
        replaced.getCluster(),
        RelOptTableImpl.create(null, replaced.getRowType(), List.of(name), table, type -> null),
        List.of());
  }

  /** The rows of a part that Calcite runs. */
  private static final class VariableTable extends AbstractTable implements ScannableTable {
    private final String variable;
    private final RelDataType rowType;

    VariableTable(String variable, RelDataType rowType) {
      this.variable = variable;
      this.rowType = rowType;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return rowType;
    }

    @Override
    @SuppressWarnings("unchecked") // A planned part puts its inputs' rows there.
    public Enumerable<@Nullable Object[]> scan(DataContext root) {
      return (Enumerable<@Nullable Object[]>) requireNonNull(root.get(variable));
    }
  }
}
