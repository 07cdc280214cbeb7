package io.asap.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Takes the calls that read a result's rows, which are by far the most, without reflection. It
 * leaves the others to the result's facade.
 *
 * @param execution null for a result of metadata
 */
record RowCalls(ResultSet rows, @Nullable Execution execution, Facade facade)
    implements InvocationHandler {
  @Override
  public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] args)
      throws Throwable {
    String name = method.getName();
    if (args == null && execution != null && name.equals("next")) {
      return next(execution, method);
    } else if (args != null && args.length == 1 && args[0] instanceof Integer column) {
      try {
        if (name.equals("getDouble")) {
          return rows.getDouble(column);
        } else if (name.equals("getString")) {
          return rows.getString(column);
        } else if (name.equals("getLong")) {
          return rows.getLong(column);
        }
      } catch (SQLException | RuntimeException e) {
        throw facade.explained(e, method);
      }
    }
    return facade.invoke(proxy, method, args);
  }

  /** Fetches a row, unless the time is up. The timer stops after the last. */
  private boolean next(Execution running, Method method) throws Throwable {
    if (running.hasTimedOut()) {
      throw running.reason();
    }
    boolean found;
    try {
      found = rows.next();
    } catch (SQLException | RuntimeException | ExceptionInInitializerError e) {
      throw facade.explained(e, method);
    }
    if (!found) {
      running.close();
    }
    return found;
  }
}
