package io.asap.sql;

import io.asap.function.AsapRexBuilder;
import io.asap.normalize.Rewrites;
import io.asap.sql.macro.SourcePositions;
import io.asap.sql.postgresql.VerbatimCalls;
import io.asap.workload.InputException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionConfigImpl;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelTraitDef;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql2rel.SqlToRelConverter;

/** Lowers the SQL of a workload's queries. Each gets a cluster of its own. */
public final class SqlFrontend {
  private final Dialect dialect;
  private final CalciteConnectionConfig config;
  private final SchemaPlus schema;
  private final UnaryOperator<RelNode> sources;
  private final boolean isForDatabase;

  /** Creates a front end that looks names up in a schema, and then from its root. */
  public SqlFrontend(SchemaPlus schema) {
    this(schema, Dialect.WORKLOAD, UnaryOperator.identity());
  }

  /** Creates one whose caller may replace scans, once the filters stand right above them. */
  public SqlFrontend(SchemaPlus schema, Dialect dialect, UnaryOperator<RelNode> sources) {
    this(schema, dialect, sources, false);
  }

  private SqlFrontend(
      SchemaPlus schema, Dialect dialect, UnaryOperator<RelNode> sources, boolean isForDatabase) {
    this.isForDatabase = isForDatabase;
    this.dialect = dialect;
    this.config = new CalciteConnectionConfigImpl(dialect.properties());
    this.schema = schema;
    this.sources = sources;
  }

  /**
   * Returns a front end for statements that only a database will run. They keep their {@link
   * VerbatimCalls} and the order of their subqueries.
   */
  public static SqlFrontend forDatabase(SchemaPlus schema, UnaryOperator<RelNode> sources) {
    return new SqlFrontend(schema, Dialect.POSTGRESQL, sources, true);
  }

  /**
   * Lowers one query.
   *
   * @throws InputException if it is not a valid query
   */
  public LoweredSql lower(String sql) {
    HintedSql hinted = HintedSql.of(sql, dialect);
    JavaTypeFactory types = new JavaTypeFactoryImpl(new WorkloadTypeSystem());
    HepPlanner planner =
        new HepPlanner(HepProgram.builder().build()) {
          /** A database's scan finds its convention among its traits when it is copied. */
          @Override
          public RelTraitSet emptyTraitSet() {
            return super.emptyTraitSet().plus(Convention.NONE);
          }

          @Override
          @SuppressWarnings("rawtypes") // Calcite declares it so.
          public List<RelTraitDef> getRelTraitDefs() {
            return List.of(ConventionTraitDef.INSTANCE);
          }
        };
    planner.setExecutor(RexUtil.EXECUTOR);
    RelOptCluster cluster = RelOptCluster.create(planner, new AsapRexBuilder(types));
    try {
      RelRoot root = convert(hinted.sql(), CalciteSchema.from(schema).path(null), cluster);
      RelNode rel = dialect.resolve(root.project(!root.isNameTrivial()));
      RelNode planned =
          Rewrites.planned(
              sources.apply(Rewrites.relational(rel)), Rewrites.Horizon.EVALUATION_TIME);
      return new LoweredSql(
          Rewrites.BUILDERS
              .create(cluster, null)
              .push(planned)
              .rename(rel.getRowType().getFieldNames())
              .build(),
          hinted.hint(),
          SqlInspection.impliedTarget(rel));
    } catch (RuntimeException e) {
      throw SqlErrors.orDialect(SqlErrors.explain(e, schema, types), hinted.sql(), dialect);
    } catch (StackOverflowError e) {
      throw ExpressionLimits.tooDeep();
    }
  }

  private RelRoot convert(String sql, List<String> path, RelOptCluster cluster) {
    JavaTypeFactory types = (JavaTypeFactory) cluster.getTypeFactory();
    CalciteCatalogReader catalog =
        new SearchPath(CalciteSchema.from(schema).root(), path, types, config);
    SqlValidator validator =
        new AsapValidator(
            SqlOperatorTables.chain(SqlStdOperatorTable.instance(), catalog),
            catalog,
            types,
            SqlValidator.Config.DEFAULT
                .withConformance(config.conformance())
                .withIdentifierExpansion(true),
            dialect);
    return new SqlToRelConverter(
            (rowType, view, viewSchema, viewPath) -> convert(view, viewSchema, cluster),
            validator,
            catalog,
            cluster,
            isForDatabase ? new VerbatimCalls(dialect.convertlets()) : dialect.convertlets(),
            SqlToRelConverter.config()
                .withInSubQueryThreshold(Integer.MAX_VALUE)
                .withRemoveSortInSubQuery(!isForDatabase))
        .convertQuery(parse(sql), true, true);
  }

  private SqlNode parse(String sql) {
    SqlParser.Config syntax =
        dialect
            .syntax(SqlParser.config())
            .withUnquotedCasing(config.unquotedCasing())
            .withCaseSensitive(config.caseSensitive())
            .withConformance(config.conformance());
    SqlNode node;
    try {
      node = SqlParser.create(sql, syntax).parseStmt();
    } catch (SqlParseException e) {
      throw SqlErrors.syntax(e, sql, syntax);
    }
    if (!node.isA(SqlKind.QUERY)) {
      throw SourcePositions.at(
          node.getParserPosition(), "only a query can be planned; write a SELECT");
    }
    node.accept(
        new SqlBasicVisitor<Void>() {
          @Override
          public Void visit(SqlDynamicParam parameter) {
            throw SourcePositions.at(
                parameter.getParserPosition(),
                "a workload's query cannot have parameters; write the value in its place");
          }
        });
    return node;
  }
}
