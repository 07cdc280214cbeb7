package io.asap.runtime.expression;

import com.google.common.cache.CacheBuilder;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;

/**
 * Generated code that outlives a runtime. A caller that makes a runtime for each execution of a
 * plan puts one cache in all their data contexts, under {@link #VARIABLE}, and then compiles only
 * once.
 */
public final class CodeCache {
  public static final String VARIABLE = "asap.code";

  private static final int MOST_ENTRIES = 256;

  private final Map<Object, Object> code =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(MOST_ENTRIES).build().asMap();

  /** Returns the code that a data context's cache has for a key, or else compiles it. */
  @SuppressWarnings("unchecked") // Equal keys have code of one class.
  public static <T> T get(DataContext data, Object key, Supplier<T> compile) {
    return data.get(VARIABLE) instanceof CodeCache cache
        ? (T) cache.code.computeIfAbsent(key, absent -> compile.get())
        : compile.get();
  }
}
