package io.asap.jdbc;

import io.asap.runtime.expression.ForwardingContext;
import io.asap.workload.InputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.calcite.DataContext;
import org.apache.calcite.avatica.AvaticaConnection;
import org.apache.calcite.avatica.AvaticaFactory;
import org.apache.calcite.avatica.AvaticaStatement;
import org.apache.calcite.avatica.UnregisteredDriver;
import org.apache.calcite.avatica.remote.TypedValue;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of each run in a prepared statement's batch. Calcite would make a data context for
 * each, and parse the connection's properties three times to do so. So it is given the first run
 * only, whose context serves them all.
 */
final class ParameterBatch {
  private final List<@Nullable TypedValue[]> runs = new ArrayList<>();

  /** Adds a run with the parameters that a statement has now. */
  void add(AvaticaStatement statement) {
    runs.add(Parameters.of(statement).toArray(new TypedValue[0]));
  }

  int size() {
    return runs.size();
  }

  /** Returns a data context with the parameters of a run. */
  DataContext bind(int run, DataContext data) {
    @Nullable TypedValue[] given = runs.get(run);
    @Nullable Object[] values = new Object[given.length];
    for (int i = 0; i < values.length; i++) {
      TypedValue value = given[i];
      if (value == null) {
        throw new InputException("parameter %d has no value; set it".formatted(i + 1));
      }
      values[i] = value.toLocal();
    }
    return new ForwardingContext() {
      @Override
      public DataContext base() {
        return data;
      }

      @Override
      public @Nullable Object get(String name) {
        return name.startsWith("?")
            ? values[Integer.parseInt(name, 1, name.length(), 10)]
            : data.get(name);
      }
    };
  }

  /** Avatica shows a statement's parameters to the subclasses of its connection. */
  private abstract static class Parameters extends AvaticaConnection {
    @SuppressWarnings("unused") // The language asks for a constructor.
    Parameters(UnregisteredDriver driver, AvaticaFactory factory) {
      super(driver, factory, "", new Properties());
    }

    static List<TypedValue> of(AvaticaStatement statement) {
      return createTrojan().getParameterValues(statement);
    }
  }
}
