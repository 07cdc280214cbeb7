package io.asap.runtime.expression;

import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.linq4j.QueryProvider;
import org.apache.calcite.schema.SchemaPlus;
import org.jspecify.annotations.Nullable;

/** A data context with more variables, through which generated code is handed its inputs. */
public record Variables(DataContext base, Map<String, Object> values) implements DataContext {
  @Override
  public @Nullable SchemaPlus getRootSchema() {
    return base.getRootSchema();
  }

  @Override
  public JavaTypeFactory getTypeFactory() {
    return base.getTypeFactory();
  }

  @Override
  public QueryProvider getQueryProvider() {
    return base.getQueryProvider();
  }

  @Override
  public @Nullable Object get(String name) {
    Object value = values.get(name);
    return value == null ? base.get(name) : value;
  }
}
