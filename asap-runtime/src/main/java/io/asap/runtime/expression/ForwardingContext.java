package io.asap.runtime.expression;

import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.linq4j.QueryProvider;
import org.apache.calcite.schema.SchemaPlus;
import org.jspecify.annotations.Nullable;

/** A data context that leaves to another whatever it does not override. */
@FunctionalInterface
public interface ForwardingContext extends DataContext {
  DataContext base();

  @Override
  default @Nullable SchemaPlus getRootSchema() {
    return base().getRootSchema();
  }

  @Override
  default JavaTypeFactory getTypeFactory() {
    return base().getTypeFactory();
  }

  @Override
  default QueryProvider getQueryProvider() {
    return base().getQueryProvider();
  }

  @Override
  default @Nullable Object get(String name) {
    return base().get(name);
  }
}
