package io.asap.runtime.analytic;

import io.asap.runtime.execution.ExecutionContext;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A window function, ready to run. */
@FunctionalInterface
interface WindowCall {
  /** Returns the value at each position of a partition. They are asked for in order. */
  IntFunction<@Nullable Object> over(Partition partition, ExecutionContext context);
}
