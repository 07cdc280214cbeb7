/**
 * Makes the model small. A {@link io.asap.milp.presolve.Relaxation} bounds the cost from below, a
 * heuristic bounds it from above, and the edges that cannot fit between the two are deleted.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.milp.presolve;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
