/** Finds a good valid solution without the solver. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.milp.heuristic;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
