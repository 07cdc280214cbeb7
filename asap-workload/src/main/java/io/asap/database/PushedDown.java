package io.asap.database;

import static java.util.Objects.requireNonNull;

import io.asap.normalize.Rewrites;
import io.asap.sql.SqlInspection;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.JavaRowFormat;
import org.apache.calcite.adapter.enumerable.PhysTypeImpl;
import org.apache.calcite.adapter.jdbc.JdbcConvention;
import org.apache.calcite.adapter.jdbc.JdbcImplementor;
import org.apache.calcite.adapter.jdbc.JdbcToEnumerableConverter;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableModify;
import org.apache.calcite.rel.rel2sql.SqlImplementor;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.runtime.FlatLists;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.Schemas;
import org.apache.calcite.sql.SqlDialect;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.dialect.PostgresqlSqlDialect;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.util.SqlString;
import org.apache.calcite.util.BuiltInMethod;
import org.jspecify.annotations.Nullable;

/**
 * Runs what Calcite has pushed down to a database, in place of Calcite's converter. That one has
 * the driver hold the whole result, cannot be cancelled, reads times in the JVM's zone, and binds a
 * time parameter as a number.
 */
public final class PushedDown extends JdbcToEnumerableConverter {
  private PushedDown(RelOptCluster cluster, RelTraitSet traits, RelNode input) {
    super(cluster, traits, input);
  }

  /** Replaces the converters above a workload's databases, and above a model's PostgreSQL. */
  public static RelNode in(RelNode physical) {
    return Rewrites.bottomUp(
        physical,
        node ->
            node instanceof JdbcToEnumerableConverter converter
                    && converter.getInput().getConvention() instanceof JdbcConvention database
                    && (database instanceof DatabaseSchema.Convention
                        || database.dialect instanceof PostgresqlSqlDialect)
                ? new PushedDown(node.getCluster(), node.getTraitSet(), converter.getInput())
                : node);
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new PushedDown(getCluster(), traits, sole(inputs));
  }

  @Override
  public String getRelTypeName() {
    return JdbcToEnumerableConverter.class.getSimpleName();
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    JdbcConvention database = (JdbcConvention) requireNonNull(getInput().getConvention());
    BlockBuilder code = new BlockBuilder();
    Writer writer = new Writer(database.dialect, implementor, code);
    SqlString sql = writer.visitRoot(getInput()).asStatement().toSqlString(database.dialect);
    Hook.QUERY_PLAN.run(sql.getSql());
    List<Parameter> parameters =
        Stream.ofNullable(sql.getDynamicParameters())
            .flatMap(List::stream)
            .map(index -> requireNonNull(writer.parameters.get(index)))
            .toList();
    Call call =
        new Call(
            database,
            sql.getSql(),
            parameters.stream().map(Parameter::type).toList(),
            RelOptUtil.getFieldTypeList(getRowType()),
            getInput() instanceof TableModify);
    code.add(
        Expressions.return_(
            null,
            Expressions.call(
                implementor.stash(call, Call.class),
                "rows",
                DataContext.ROOT,
                Schemas.unwrap(database.expression, DataSource.class),
                Expressions.newArrayInit(
                    Object.class, parameters.stream().map(Parameter::value).toList()))));
    return implementor.result(
        PhysTypeImpl.of(implementor.getTypeFactory(), getRowType(), JavaRowFormat.ARRAY),
        code.toBlock());
  }

  private record Parameter(Expression value, SqlTypeName type) {}

  /** Writes the SQL, in which a column of an outer query's row is one more parameter. */
  private final class Writer extends JdbcImplementor {
    private final Map<Integer, Parameter> parameters = new HashMap<>();
    private final EnumerableRelImplementor generator;
    private final BlockBuilder code;

    Writer(SqlDialect dialect, EnumerableRelImplementor generator, BlockBuilder code) {
      super(dialect, generator.getTypeFactory());
      this.generator = generator;
      this.code = code;
      RexShuttle finder =
          new RexShuttle() {
            @Override
            public RexNode visitDynamicParam(RexDynamicParam parameter) {
              Expression value =
                  Expressions.call(
                      DataContext.ROOT,
                      BuiltInMethod.DATA_CONTEXT_GET.method,
                      Expressions.constant(parameter.getName()));
              parameters.put(
                  parameter.getIndex(), new Parameter(value, parameter.getType().getSqlTypeName()));
              return parameter;
            }
          };
      SqlInspection.nodes(getInput()).forEach(node -> node.accept(finder));
    }

    @Override
    protected Context getAliasContext(RexCorrelVariable variable) {
      if (correlTableMap.containsKey(variable.id)) {
        return super.getAliasContext(variable);
      }
      List<RelDataTypeField> columns = variable.getType().getFieldList();
      return new Context(dialect, columns.size()) {
        @Override
        public SqlNode field(int column) {
          int index = Integer.MAX_VALUE - parameters.size();
          Expression value =
              generator.getCorrelVariableGetter(variable.id.getName()).field(code, column, null);
          parameters.put(
              index, new Parameter(value, columns.get(column).getType().getSqlTypeName()));
          return new SqlDynamicParam(index, SqlParserPos.ZERO);
        }

        @Override
        public SqlImplementor implementor() {
          return Writer.this;
        }
      };
    }
  }

  /** What the generated code calls. */
  public static final class Call {
    private final JdbcConvention database;
    private final String sql;
    private final List<SqlTypeName> parameterTypes;
    private final List<RelDataType> columns;
    private final boolean changesRows;

    private Call(
        JdbcConvention database,
        String sql,
        List<SqlTypeName> parameterTypes,
        List<RelDataType> columns,
        boolean changesRows) {
      this.database = database;
      this.sql = sql;
      this.parameterTypes = parameterTypes;
      this.columns = columns;
      this.changesRows = changesRows;
    }

    /** Returns the rows as generated code expects them: one of one column is just its value. */
    public Enumerable<?> rows(DataContext data, DataSource source, @Nullable Object[] values) {
      List<@Nullable Object> parameters = new ArrayList<>();
      for (Object value : values) {
        parameters.add(external(value, parameterTypes.get(parameters.size())));
      }
      // A model's sessions have the JVM's zone, in which the database reads literals.
      ZoneId zone =
          database instanceof DatabaseSchema.Convention ? ZoneOffset.UTC : ZoneId.systemDefault();
      String subject = "the tables of " + database.getName().replaceFirst("^JDBC\\.", "");
      Enumerable<Object[]> rows =
          new DatabaseQuery(source, subject, sql, parameters, columns, zone, changesRows)
              .rows(Cursors.of(data));
      return switch (columns.size()) {
        case 0 -> rows.select(row -> FlatLists.of());
        case 1 -> rows.select(row -> row[0]);
        default -> rows;
      };
    }

    private static @Nullable Object external(@Nullable Object value, SqlTypeName type) {
      if (!(value instanceof Number number)) {
        return value instanceof ByteString bytes ? bytes.getBytes() : value;
      }
      return switch (type) {
        case TIMESTAMP -> ResultRows.timestamp(number.longValue());
        case DATE -> LocalDate.ofEpochDay(number.longValue());
        case TIME -> ResultRows.timestamp(number.longValue()).toLocalTime();
        default -> value;
      };
    }
  }
}
