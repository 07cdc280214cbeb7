package io.asap.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import com.google.common.math.DoubleMath;
import com.google.common.primitives.Ints;
import com.google.common.reflect.AbstractInvocationHandler;
import com.google.common.reflect.Reflection;
import io.asap.data.TextAsNumber;
import io.asap.function.EvaluationException;
import io.asap.runtime.expression.Failures;
import io.asap.selection.InfeasibleException;
import io.asap.sql.Dialect;
import io.asap.workload.InputException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLTimeoutException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TimeZone;
import java.util.concurrent.CancellationException;
import org.apache.calcite.avatica.AvaticaPreparedStatement;
import org.apache.calcite.avatica.AvaticaStatement;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Stands before Calcite's connection, statements and result sets, which cannot be subclassed. It
 * adds warnings, guarantees, the fixed clock, cancellation, the write mode, and errors that say
 * their cause.
 */
final class Facade extends AbstractInvocationHandler {
  static final String QUERY_IN_BATCH = "a batch cannot hold a query; run it with executeQuery";

  private final Object target;
  private final Session session;

  /** The facade that made this one: a statement's connection, or a result set's statement. */
  private final @Nullable Object parent;

  /** Avatica parses all of a connection's properties each time that it is asked for this. */
  private @Nullable TimeZone connectionZone;

  private ParameterBatch added = new ParameterBatch();

  private List<String> warnings = List.of();
  private AnswerSource source = AnswerSource.CALCITE;

  private Optional<TextAsNumber> preparedTexts = Optional.empty();

  /** The last execution, which Calcite's operators go on with while its result is read. */
  private volatile @Nullable Execution execution;

  private Facade(Object target, Session session, @Nullable Object parent) {
    this.target = target;
    this.session = session;
    this.parent = parent;
  }

  static Connection of(CalciteConnection connection, Session session) {
    Facade facade = new Facade(connection, session, null);
    facade.warnings = session.workload().warnings();
    return Reflection.newProxy(CalciteConnection.class, facade);
  }

  @Override
  protected @Nullable Object handleInvocation(Object proxy, Method method, @Nullable Object[] args)
      throws Throwable {
    String name = method.getName();
    Execution last = execution;

    if (args.length > 0 && name.startsWith("get") && target instanceof ResultSet result) {
      Object value = call(method, args);
      return value instanceof Timestamp time ? timestamp(result, args, time) : value;
    }
    if (session.dialect() != Dialect.CALCITE
        && target instanceof PreparedStatement statement
        && args.length > 1
        && args[0] instanceof Integer index
        && args[1] instanceof Timestamp time
        && statement.getParameterMetaData().getParameterType(index) == Types.TIMESTAMP) {
      statement.setLong(index, Timestamps.internal(time, zone(statement, args)));
      return null;
    }
    if (name.equals("unwrap") || name.equals("isWrapperFor")) {
      Object own = AnswerSource.class.equals(args[0]) && parent != null ? source : proxy;
      if (args[0] instanceof Class<?> wanted && wanted.isInstance(own)) {
        return name.equals("unwrap") ? own : true;
      }
    }
    if (name.equals("getRootSchema") || name.equals("unwrap")) {
      session.exposeSchemas();
    }
    if (session.dialect() != Dialect.CALCITE
        && target instanceof PreparedStatement statement
        && args.length > 1
        && args[0] instanceof Integer index
        && args[1] instanceof Number number
        && name.startsWith("set")) {
      checkFraction(statement.getParameterMetaData(), index, number);
    }
    if (name.equals("addBatch")
        && args.length == 0
        && target instanceof AvaticaPreparedStatement statement
        && statement.getStatementType() == Meta.StatementType.IS_DML) {
      if (added.size() == 0 || statement.isClosed()) {
        call(method, args);
      }
      added.add(statement);
      return null;
    }
    if (name.equals("clearBatch")) {
      added = new ParameterBatch();
    }
    if (name.equals("cancel") && last != null) {
      last.cancel();
    }
    if (name.equals("close") && last != null) {
      last.close();
    }
    if (target instanceof Connection && name.equals("prepareStatement")) {
      return prepare(method, args, proxy);
    }
    Object result;
    if (target instanceof Connection connection) {
      result = onConnection(connection, method, args);
    } else if (target instanceof Statement statement && name.startsWith("execute")) {
      result = execute(statement, method, args);
    } else {
      result = call(method, args);
    }
    if (name.equals("getWarnings")) {
      return chain(warnings);
    }
    if (name.equals("clearWarnings")) {
      warnings = List.of();
    }
    if (name.equals("getConnection") || name.equals("getStatement")) {
      return method.getReturnType().isInstance(parent) ? parent : null;
    }
    return result == null ? null : wrap(result, method.getReturnType(), proxy);
  }

  private PreparedStatement prepare(Method method, @Nullable Object[] args, Object proxy)
      throws Throwable {
    Execution preparing = new Execution(0, false);
    Hook.Closeable scope = session.prepare(preparing);
    try (scope) {
      Facade child = new Facade(requireNonNull(call(method, args)), session, proxy);
      child.preparedTexts = preparing.texts();
      return Reflection.newProxy(PreparedStatement.class, child);
    }
  }

  private @Nullable Object onConnection(
      Connection connection, Method method, @Nullable Object[] args) throws Throwable {
    String name = method.getName();
    if (name.equals("close") || name.equals("abort")) {
      try (session) {
        return call(method, args);
      }
    }
    if ((name.equals("commit") || name.equals("rollback"))
        && args.length == 0
        && !connection.isClosed()) {
      session.writes().endTransaction();
      return null;
    }
    Object result = call(method, args);
    if (name.equals("setReadOnly")) {
      session.writes().setReadOnly(connection.isReadOnly());
    } else if (name.equals("setAutoCommit")) {
      session.writes().setAutoCommit(connection.getAutoCommit());
    }
    return result;
  }

  private Timestamp timestamp(ResultSet result, @Nullable Object[] args, Timestamp calcites)
      throws SQLException {
    int column = args[0] instanceof Integer index ? index : result.findColumn((String) args[0]);
    return session.dialect() != Dialect.CALCITE
            && result.getMetaData().getColumnTypeName(column).equals("TIMESTAMP")
        ? Timestamps.external(result.getLong(column), zone(result.getStatement(), args))
        : calcites;
  }

  /** Returns the zone of a call's calendar, or else that of its connection. */
  private TimeZone zone(Statement statement, @Nullable Object[] args) throws SQLException {
    if (args[args.length - 1] instanceof Calendar calendar) {
      return calendar.getTimeZone();
    } else if (connectionZone == null) {
      connectionZone = statement.unwrap(AvaticaStatement.class).connection.getTimeZone();
    }
    return connectionZone;
  }

  /** A parameter has the type of what stands beside it, to which Calcite would cut its value. */
  private static void checkFraction(ParameterMetaData parameters, int index, Number value)
      throws SQLException {
    boolean whole =
        value instanceof BigDecimal decimal
            ? decimal.stripTrailingZeros().scale() <= 0
            : DoubleMath.isMathematicalInteger(value.doubleValue());
    if (!whole
        && SqlTypeName.INT_TYPES.contains(
            SqlTypeName.getNameForJdbcType(parameters.getParameterType(index)))) {
      throw new SQLDataException(
          "parameter %d is a %s, which cannot hold %s; write CAST(? AS DOUBLE)"
              .formatted(index, parameters.getParameterTypeName(index), value),
          "22003");
    }
  }

  private Object wrap(Object result, Class<?> type, Object proxy) {
    if (!Statement.class.isAssignableFrom(type)
        && type != ResultSet.class
        && type != DatabaseMetaData.class) {
      return result;
    }
    Facade child = new Facade(result, session, proxy);
    if (type != ResultSet.class) {
      return Reflection.newProxy(type, child);
    }
    child.warnings = warnings;
    child.source = source;
    child.execution = execution;
    return Reflection.newProxy(type, new RowCalls((ResultSet) result, execution, child));
  }

  private static @Nullable SQLWarning chain(List<String> messages) {
    SQLWarning first = null;
    for (String message : Lists.reverse(messages)) {
      SQLWarning warning = new SQLWarning(message, "01000");
      warning.setNextWarning(first);
      first = warning;
    }
    return first;
  }

  private @Nullable Object execute(Statement statement, Method method, @Nullable Object[] args)
      throws Throwable {
    Execution previous = execution;
    if (previous != null) {
      previous.close();
    }
    Execution started =
        session.start(statement.getQueryTimeout(), method.getName().endsWith("Batch"));
    preparedTexts.ifPresent(started::setTexts);
    execution = started;
    // Calcite never lowers its flag, so a statement that was cancelled once would be of no more
    // use.
    statement
        .unwrap(AvaticaStatement.class)
        .connection
        .getCancelFlag(statement.unwrap(AvaticaStatement.class).handle)
        .set(false);
    Hook.Closeable scope = session.begin(started);
    boolean computesOnFetch = false;
    try (scope) {
      Object result = started.isBatch() ? batch(statement, started, method) : call(method, args);
      computesOnFetch =
          (result instanceof ResultSet || Objects.equals(result, true))
              && started.source().equals(AnswerSource.CALCITE);
      return result;
    } finally {
      if (!computesOnFetch) {
        started.close();
      }
      warnings = started.warnings();
      source = started.source();
    }
  }

  /** Runs a batch up to its first failure. What came before that stays done. */
  private @Nullable Object batch(Statement statement, Execution running, Method method)
      throws Throwable {
    try {
      if (statement instanceof AvaticaPreparedStatement prepared
          && prepared.getStatementType() == Meta.StatementType.SELECT) {
        throw new SQLException(QUERY_IN_BATCH, "42000");
      }
      if (statement instanceof PreparedStatement) {
        running.gatherInserts(added);
      }
      try {
        Object counts = call(method, new Object[0]);
        return added.size() == 0
            ? counts
            : counts instanceof long[]
                ? running.updateCounts()
                : Arrays.stream(running.updateCounts()).mapToInt(Ints::saturatedCast).toArray();
      } finally {
        storeGathered(running);
      }
    } catch (SQLTimeoutException e) {
      throw e;
    } catch (SQLException e) {
      throw new BatchUpdateException(
          e.getMessage(), e.getSQLState(), e.getErrorCode(), running.updateCounts(), e);
    } finally {
      added = new ParameterBatch();
      statement.clearBatch();
      syncInserts();
    }
  }

  private static void storeGathered(Execution running) throws SQLException {
    try {
      running.storeGathered();
    } catch (InputException e) {
      throw new SQLException(e.getMessage(), "42000", e);
    }
  }

  private void syncInserts() throws SQLException {
    try {
      session.workload().syncInserts();
    } catch (InputException e) {
      throw new SQLException(e.getMessage(), "58030", e);
    }
  }

  private @Nullable Object call(Method method, @Nullable Object[] args) throws Throwable {
    try {
      return method.invoke(target, args);
    } catch (InvocationTargetException e) {
      throw explained(e.getTargetException(), method);
    }
  }

  /** Returns what a caller is told of the failure of a method. */
  Throwable explained(Throwable thrown, Method method) {
    List<Throwable> causes = Throwables.getCausalChain(thrown);
    Execution last = execution;
    if (last != null && causes.stream().anyMatch(CancellationException.class::isInstance)) {
      return last.reason();
    }
    Optional<String> cell =
        Optional.ofNullable(last).flatMap(Execution::texts).flatMap(texts -> texts.explain(thrown));
    if (cell.isPresent()) {
      return new SQLException(cell.get(), "22000", thrown);
    }
    for (Throwable cause : causes) {
      if (cause instanceof WriteMode.Refused refused) {
        return new SQLException(refused.getMessage(), refused.state);
      }
      if (cause instanceof InputException || cause instanceof InfeasibleException) {
        String state = cause.getCause() instanceof SQLException own ? own.getSQLState() : "42000";
        return new SQLException(cause.getMessage(), state, cause);
      }
      if (cause instanceof EvaluationException) {
        return new SQLException(cause.getMessage(), "22000", cause);
      }
    }
    // Calcite's generated code computes constants while its class is initialized.
    if (thrown instanceof ExceptionInInitializerError
        || (thrown instanceof RuntimeException && last != null)) {
      return new SQLException(Failures.of(thrown).getMessage(), "22000", thrown);
    }
    if (thrown instanceof RuntimeException
        && List.of(method.getExceptionTypes()).contains(SQLException.class)) {
      return thrown instanceof UnsupportedOperationException
          ? new SQLFeatureNotSupportedException(method.getName() + " is not supported", thrown)
          : new SQLException(Failures.of(thrown).getMessage(), "HY000", thrown);
    }
    return thrown;
  }

  @Override
  public String toString() {
    return target.toString();
  }
}
