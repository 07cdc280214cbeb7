package io.asap.jdbc;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import com.google.common.math.DoubleMath;
import com.google.common.reflect.AbstractInvocationHandler;
import com.google.common.reflect.Reflection;
import io.asap.function.EvaluationException;
import io.asap.runtime.expression.Failures;
import io.asap.selection.InfeasibleException;
import io.asap.sql.Dialect;
import io.asap.workload.InputException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.apache.calcite.avatica.AvaticaStatement;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Stands before Calcite's connection, statements and result sets, which cannot be subclassed. It
 * adds warnings, guarantees, the fixed clock, cancellation, and errors that say their cause.
 */
final class Facade extends AbstractInvocationHandler {
  private final Object target;
  private final Session session;

  /** The facade that made this one: a statement's connection, or a result set's statement. */
  private final @Nullable Object parent;

  private List<String> warnings = List.of();
  private AnswerSource source = AnswerSource.CALCITE;

  /** The last execution, which Calcite's operators go on with while its result is read. */
  private volatile @Nullable Execution execution;

  private Facade(Object target, Session session, @Nullable Object parent) {
    this.target = target;
    this.session = session;
    this.parent = parent;
  }

  static Connection of(CalciteConnection connection, Session session) {
    Facade facade = new Facade(connection, session, null);
    facade.warnings = session.workload().engine().warnings();
    return Reflection.newProxy(CalciteConnection.class, facade);
  }

  @Override
  protected @Nullable Object handleInvocation(Object proxy, Method method, @Nullable Object[] args)
      throws Throwable {
    String name = method.getName();
    Execution last = execution;
    // Reading rows makes by far the most calls, and needs none of what follows.
    if (name.equals("next") && last != null) {
      return next(last, method, args);
    }
    if (args.length == 1 && name.startsWith("get") && target instanceof ResultSet) {
      return call(method, args);
    }
    if (name.equals("unwrap") || name.equals("isWrapperFor")) {
      Object own = AnswerSource.class.equals(args[0]) && parent != null ? source : proxy;
      if (args[0] instanceof Class<?> wanted && wanted.isInstance(own)) {
        return name.equals("unwrap") ? own : true;
      }
    }
    if (session.dialect() == Dialect.WORKLOAD
        && target instanceof PreparedStatement statement
        && args.length > 1
        && args[0] instanceof Integer index
        && args[1] instanceof Number number
        && name.startsWith("set")) {
      checkFraction(statement.getParameterMetaData(), index, number);
    }
    if (name.equals("cancel") && last != null) {
      last.cancel();
    }
    if (name.equals("close") && last != null) {
      last.close();
    }
    if (target instanceof Connection && (name.equals("close") || name.equals("abort"))) {
      try (session) {
        return call(method, args);
      }
    }
    Object result =
        target instanceof Statement statement && name.startsWith("execute")
            ? execute(statement, method, args)
            : call(method, args);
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
    if (type == ResultSet.class) {
      child.warnings = warnings;
      child.source = source;
      child.execution = execution;
    }
    return Reflection.newProxy(type, child);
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
    Execution started = new Execution(statement.getQueryTimeout());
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
      Object result = call(method, args);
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

  /** Fetches a row, unless the time is up. The timer stops after the last. */
  private @Nullable Object next(Execution running, Method method, @Nullable Object[] args)
      throws Throwable {
    if (running.hasTimedOut()) {
      throw running.reason();
    }
    Object found = call(method, args);
    if (Objects.equals(found, false)) {
      running.close();
    }
    return found;
  }

  private @Nullable Object call(Method method, @Nullable Object[] args) throws Throwable {
    try {
      return method.invoke(target, args);
    } catch (InvocationTargetException e) {
      List<Throwable> causes = Throwables.getCausalChain(e);
      Execution last = execution;
      if (last != null && causes.stream().anyMatch(CancellationException.class::isInstance)) {
        throw last.reason();
      }
      for (Throwable cause : causes) {
        if (cause instanceof InputException || cause instanceof InfeasibleException) {
          throw new SQLException(cause.getMessage(), "42000", cause);
        }
        if (cause instanceof EvaluationException) {
          throw new SQLException(cause.getMessage(), "22000", cause);
        }
      }
      Throwable thrown = e.getTargetException();
      // Calcite's generated code computes constants while its class is initialized.
      if (thrown instanceof ExceptionInInitializerError
          || (thrown instanceof RuntimeException && last != null)) {
        throw new SQLException(Failures.of(thrown).getMessage(), "22000", thrown);
      }
      throw thrown;
    }
  }

  @Override
  public String toString() {
    return target.toString();
  }
}
