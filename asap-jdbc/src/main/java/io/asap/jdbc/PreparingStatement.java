package io.asap.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Ints;
import io.asap.accuracy.Target;
import io.asap.data.StoredTable;
import io.asap.data.TextAsNumber;
import io.asap.database.Databases;
import io.asap.database.PushedDown;
import io.asap.database.PushedQuery;
import io.asap.function.CheckedArithmetic;
import io.asap.normalize.Rewrites;
import io.asap.series.MetricTable;
import io.asap.sql.AsapValidator;
import io.asap.sql.Dialect;
import io.asap.sql.SqlInspection;
import io.asap.sql.postgresql.PostgresSql;
import io.asap.workload.InputException;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.TimeZone;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.jdbc.JdbcTableScan;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.jdbc.CalcitePrepare;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.prepare.CalcitePrepareImpl;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableModify;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.runtime.Bindable;
import org.apache.calcite.sql.SqlExplainFormat;
import org.apache.calcite.sql.SqlExplainLevel;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.apache.calcite.util.Pair;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's steps from a parsed statement to something that runs. Once the statement is algebra,
 * one that needs the optimizer skips the remaining steps and is cut into {@link Fragment}s.
 */
final class PreparingStatement extends CalcitePrepareImpl.CalcitePreparingStmt {
  private final Session session;
  private final Optional<Target> hint;
  private @Nullable Fragment planned;

  /**
   * Whether the statement writes to a database that has streams, which may be views of any table.
   */
  private boolean changesStream;

  private boolean isExplained;

  PreparingStatement(
      CalcitePrepareImpl prepare,
      CalcitePrepare.Context context,
      CalciteCatalogReader catalog,
      EnumerableRel.Prefer prefer,
      RelOptCluster cluster,
      SqlRexConvertletTable convertlets,
      Session session,
      Optional<Target> hint) {
    super(
        prepare,
        context,
        catalog,
        context.getTypeFactory(),
        context.getRootSchema(),
        prefer,
        cluster,
        EnumerableConvention.INSTANCE,
        convertlets);
    this.session = session;
    this.hint = hint;
  }

  @Override
  protected SqlValidator createSqlValidator(
      CatalogReader catalog, UnaryOperator<SqlValidator.Config> configure) {
    SqlValidator stock = super.createSqlValidator(catalog, configure);
    // A view has a path of its own.
    CatalogReader names = stock.config().embeddedQuery() ? catalog : catalogReader;
    return new AsapValidator(
        stock.getOperatorTable(),
        (CalciteCatalogReader) names,
        context.getTypeFactory(),
        stock.config(),
        session.dialect());
  }

  @Override
  protected RelRoot trimUnusedFields(RelRoot marked) {
    RelRoot root = marked.withRel(session.dialect().resolve(marked.rel));
    TextAsNumber texts = new TextAsNumber(root.rel);
    texts.check();
    session.execution().setTexts(texts);
    Target target =
        hint.or(session::target)
            .or(() -> SqlInspection.impliedTarget(root.rel))
            .orElse(Target.EXACT);
    Databases databases = session.workload().engine().data().databases();
    if (root.rel instanceof TableModify modify) {
      if (modify.getTable().maybeUnwrap(StoredTable.class).isPresent()
          || modify.getTable().maybeUnwrap(MetricTable.class).isPresent()) {
        planned = insert(modify, target);
        return root;
      }
      changesStream = databases.hasStreams(modify.getTable().getQualifiedName().get(0));
    }
    Splitter splitter = splitter();
    if (root.rel instanceof TableModify) {
      // Calcite writes a change for the database, which must mean by it what the dialect does.
      RelNode rel =
          session.dialect() == Dialect.CALCITE
              ? root.rel
              : PushedQuery.onlyDatabase(root.rel)
                  .flatMap(any -> PostgresSql.respell(databases.beforePushDown(root.rel)))
                  .orElse(root.rel);
      if (changesStream || has(rel, node -> Splitter.needsPlan(node, target))) {
        planned = splitter.split(Rewrites.relational(rel), target);
        return root;
      }
      return super.trimUnusedFields(root.withRel(rel));
    } else if (session.dialect() == Dialect.CALCITE
        && !has(root.rel, node -> Splitter.needsPlan(node, target))) {
      return super.trimUnusedFields(root);
    }
    RelNode rel = Rewrites.relational(root.rel);
    RelNode bound = databases.bindStatement(rel, session.workload().engine().workload().evidence());
    Fragment part = splitter.split(bound, target);
    planned =
        bound.equals(rel)
            ? part
            : new StatesOrDatabase(part, Suppliers.memoize(() -> splitter.split(rel, target)));
    return root;
  }

  /** Returns whether the statement may come again, and needs nothing of its connection. */
  boolean standsAlone() {
    return !isExplained
        && ((planned instanceof PlannedPart part && part.standsAlone())
            || (planned instanceof Insert insert
                && insert.source() instanceof ConstantRow
                && requireNonNull(parameterRowType).getFieldCount() > 0));
  }

  private static boolean has(RelNode rel, Predicate<RelNode> operator) {
    return SqlInspection.nodes(rel).anyMatch(operator);
  }

  private Fragment insert(TableModify modify, Target target) {
    if (!modify.isInsert()) {
      throw new InputException(
          "a workload's tables only take INSERT; change other rows in their files");
    }
    RelDataTypeFactory.Builder columns = typeFactory.builder();
    modify
        .getTable()
        .getRowType()
        .getFieldList()
        .forEach(column -> columns.add(column).nullable(true));
    RelNode rows = RelOptUtil.createCastRel(modify.getInput(), columns.build(), false);
    return new Insert(
        session.workload(),
        modify.getTable(),
        ConstantRow.of(rows).orElseGet(() -> splitter().split(Rewrites.relational(rows), target)));
  }

  private Splitter splitter() {
    return new Splitter(
        session.workload(),
        session.dialect() != Dialect.CALCITE,
        rel -> {
          RelRoot root = RelRoot.of(rel, SqlKind.SELECT).withCollation(orderOf(rel));
          return physical(root, List.of(), List.of()).rel;
        });
  }

  private RelRoot withFixedClock(RelRoot root) {
    if (session.now().isEmpty() || !has(root.rel, JdbcTableScan.class::isInstance)) {
      return root;
    }
    long now = session.now().get();
    String zone = context.config().timeZone();
    TimeZone local = zone == null ? TimeZone.getDefault() : TimeZone.getTimeZone(zone);
    return root.withRel(Substitution.ofClock(root.rel, now + local.getOffset(now)));
  }

  private static RelCollation orderOf(RelNode rel) {
    return rel instanceof Sort sort ? sort.getCollation() : RelCollations.EMPTY;
  }

  @Override
  protected RelRoot optimize(
      RelRoot root,
      List<Materialization> materializations,
      List<CalciteSchema.LatticeEntry> lattices) {
    return planned == null ? physical(root, materializations, lattices) : root;
  }

  private RelRoot physical(
      RelRoot root,
      List<Materialization> materializations,
      List<CalciteSchema.LatticeEntry> lattices) {
    RelNode logical = session.workload().engine().data().databases().beforePushDown(root.rel);
    RelRoot physical =
        super.optimize(
            withFixedClock(root.withRel(CheckedArithmetic.rewrite(logical))),
            materializations,
            lattices);
    return physical.withRel(PushedDown.in(physical.rel));
  }

  @Override
  protected PreparedResult implement(RelRoot root) {
    Fragment statement = planned;
    if (statement == null) {
      return super.implement(root);
    }
    boolean isDml = root.kind.belongsTo(SqlKind.DML);
    int[] columns = isDml ? new int[] {0} : Ints.toArray(Pair.left(root.fields));
    return new PreparedResultImpl(
        root.validatedRowType,
        requireNonNull(parameterRowType),
        requireNonNull(fieldOrigins),
        List.of(),
        root.rel,
        mapTableModOp(isDml, root.kind),
        isDml) {
      @Override
      public String getCode() {
        throw new UnsupportedOperationException("a plan has no source code");
      }

      @Override
      public Type getElementType() {
        return Object[].class;
      }

      @Override
      public Bindable<@Nullable Object> getBindable(Meta.CursorFactory cursors) {
        boolean scalar = cursors.style == Meta.Style.OBJECT;
        boolean isWhole =
            Arrays.equals(
                columns, IntStream.range(0, root.rel.getRowType().getFieldCount()).toArray());
        return data ->
            run(statement, data)
                .select(row -> scalar ? row[columns[0]] : isWhole ? row : pick(columns, row));
      }
    };
  }

  private static Object[] pick(int[] columns, Object[] row) {
    Object[] values = new Object[columns.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = row[columns[i]];
    }
    return values;
  }

  private Enumerable<Object[]> run(Fragment statement, DataContext data) {
    Execution execution = Execution.of(data);
    return changesStream
        ? Linq4j.asEnumerable(
            session.workload().changing(execution, () -> statement.rows(data, execution).toList()))
        : statement.rows(data, execution);
  }

  @Override
  protected PreparedResult createPreparedExplanation(
      @Nullable RelDataType resultType,
      RelDataType parameters,
      @Nullable RelRoot root,
      SqlExplainFormat format,
      SqlExplainLevel level) {
    Fragment statement = planned;
    if (statement == null) {
      return super.createPreparedExplanation(resultType, parameters, root, format, level);
    }
    isExplained = true;
    if (format != SqlExplainFormat.TEXT) {
      throw new InputException("this plan is explained as text only; leave out AS " + format);
    }
    return new PreparedExplain(resultType, parameters, root, format, level) {
      @Override
      public Bindable<String> getBindable(Meta.CursorFactory cursors) {
        return data -> Linq4j.singletonEnumerable(statement.explain(data, session.execution()));
      }
    };
  }
}
