/**
 * SQL's window functions: partitions, their frames, and the ranks, offsets and aggregates over
 * them.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.runtime.analytic;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
