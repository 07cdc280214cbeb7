/**
 * Scalar expressions over rows in Calcite's internal form. What PromQL needs runs as closures, and
 * every other call is left to Calcite's generated code.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.runtime.expression;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
