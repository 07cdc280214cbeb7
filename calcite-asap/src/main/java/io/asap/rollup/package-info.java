/**
 * Lowers chains of windows to roll-up tables, and queries to plain aggregates over them. An engine
 * that knows nothing of ASAP's operators can run the result.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.rollup;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
