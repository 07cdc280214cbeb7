package io.asap.jdbc;

import static java.util.Objects.requireNonNull;

import io.asap.accuracy.Target;
import io.asap.data.TextAsNumber;
import io.asap.function.AsapRexBuilder;
import io.asap.sql.Dialect;
import io.asap.sql.HintedSql;
import io.asap.sql.SearchPath;
import io.asap.sql.SqlErrors;
import io.asap.workload.InputException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.jdbc.CalcitePrepare;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.plan.Context;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.prepare.CalcitePrepareImpl;
import org.apache.calcite.schema.Schemas;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.jspecify.annotations.Nullable;

/** Prepares one statement: reads its hint, then takes Calcite's steps. */
final class AsapPrepare extends CalcitePrepareImpl {
  private final Session session;
  private Optional<Target> hint = Optional.empty();
  private SqlParser.@Nullable Config syntax;
  private @Nullable PreparingStatement preparing;

  /**
   * A statement that uses only its workload's tables, and so can run on any connection with the
   * same settings.
   */
  record Reusable(CalciteSignature<?> signature, Optional<TextAsNumber> texts) {}

  AsapPrepare(Session session) {
    this.session = session;
  }

  @Override
  public <T> CalciteSignature<T> prepareSql(
      Context context, CalcitePrepare.Query<T> query, Type elementType, long maxRowCount) {
    if (query.sql == null) {
      return supervised(super.prepareSql(context, query, elementType, maxRowCount), context);
    }
    Optional<List<Object>> key =
        session
            .settings()
            .map(
                settings ->
                    List.of(
                        query.sql,
                        settings,
                        context.getDefaultSchemaPath(),
                        elementType,
                        maxRowCount));
    Reusable known = key.map(session.workload().statements()::getIfPresent).orElse(null);
    if (known != null) {
      known.texts.ifPresent(session.execution()::setTexts);
      @SuppressWarnings("unchecked") // The type of its rows is part of the key.
      CalciteSignature<T> signature = (CalciteSignature<T>) known.signature;
      return supervised(signature, context);
    }
    HintedSql text = HintedSql.of(query.sql, session.dialect());
    hint = text.hint();
    try {
      CalciteSignature<T> signature =
          super.prepareSql(context, CalcitePrepare.Query.of(text.sql()), elementType, maxRowCount);
      if (key.isPresent() && preparing != null && preparing.standsAlone()) {
        session
            .workload()
            .statements()
            .put(key.get(), new Reusable(signature, session.execution().texts()));
      }
      return supervised(signature, context);
    } catch (RuntimeException e) {
      throw session.dialect() == Dialect.CALCITE
          ? e
          : SqlErrors.orDialect(explained(e, text.sql(), context), text.sql(), session.dialect());
    }
  }

  /** Has each run of a statement obey its connection's mode, and stop with its execution. */
  private <T> CalciteSignature<T> supervised(CalciteSignature<T> statement, Context context) {
    if (statement.statementType == Meta.StatementType.SELECT && session.execution().isBatch()) {
      throw new InputException(Facade.QUERY_IN_BATCH);
    }
    return new CalciteSignature<>(
        statement.sql,
        statement.parameters,
        statement.internalParameters,
        statement.rowType,
        statement.columns,
        statement.cursorFactory,
        statement.rootSchema == null ? null : context.getRootSchema(),
        statement.getCollationList(),
        -1,
        data -> run(statement, data),
        statement.statementType);
  }

  private <T> Enumerable<T> run(CalciteSignature<T> statement, DataContext data) {
    Execution execution = session.execution();
    DataContext stopping = execution.stopping(data);
    if (!statement.statementType.canUpdate()) {
      session.workload().readInserts(execution);
      return statement.enumerable(stopping);
    }
    List<T> count = update(statement, stopping, execution);
    for (int run = 1; run < execution.parameters().size(); run++) {
      update(statement, execution.parameters().bind(run, stopping), execution);
    }
    return Linq4j.asEnumerable(count);
  }

  private <T> List<T> update(CalciteSignature<T> statement, DataContext data, Execution execution) {
    if (!execution.hasGathered()) {
      session.workload().readInserts(execution);
    }
    session.writes().checkWrite();
    execution.checkpoint();
    List<T> count = statement.enumerable(data).toList();
    execution.updated(((Number) count.get(0)).longValue());
    return count;
  }

  @Override
  public void executeDdl(Context context, SqlNode statement) {
    session.writes().checkWrite();
    session.exposeSchemas();
    super.executeDdl(context, statement);
    session.execution().updated(0);
  }

  private RuntimeException explained(RuntimeException e, String sql, Context context) {
    if (e.getCause() instanceof SqlParseException parse) {
      return SqlErrors.syntax(parse, sql, requireNonNull(syntax));
    }
    CalciteSchema root = context.getRootSchema();
    CalciteSchema schema = Schemas.subSchema(root, context.getDefaultSchemaPath());
    return SqlErrors.explain(
        e, Objects.requireNonNullElse(schema, root).plus(), context.getTypeFactory());
  }

  @Override
  protected SqlParser createParser(String sql, SqlParser.Config config) {
    syntax = session.dialect().syntax(config);
    return super.createParser(sql, syntax);
  }

  @Override
  protected CalcitePreparingStmt getPreparingStmt(
      Context context, Type elementType, CalciteCatalogReader catalog, RelOptPlanner planner) {
    preparing =
        new PreparingStatement(
            this,
            context,
            session.dialect() == Dialect.CALCITE
                ? catalog
                : new SearchPath(
                    context.getRootSchema(),
                    context.getDefaultSchemaPath(),
                    context.getTypeFactory(),
                    context.config()),
            elementType == Object[].class
                ? EnumerableRel.Prefer.ARRAY
                : EnumerableRel.Prefer.CUSTOM,
            createCluster(planner, new AsapRexBuilder(context.getTypeFactory())),
            session.dialect().convertlets(),
            session,
            hint);
    return preparing;
  }
}
