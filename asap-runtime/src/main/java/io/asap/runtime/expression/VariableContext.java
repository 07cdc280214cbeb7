package io.asap.runtime.expression;

import java.util.Map;
import org.apache.calcite.DataContext;
import org.jspecify.annotations.Nullable;

/** A data context with more variables, through which generated code is handed its inputs. */
public record VariableContext(DataContext base, Map<String, Object> values)
    implements ForwardingContext {
  @Override
  public @Nullable Object get(String name) {
    Object value = values.get(name);
    return value == null ? base.get(name) : value;
  }
}
