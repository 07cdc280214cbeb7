/** Propagates errors up from the sketches and limits down from the queries' targets. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.milp.presolve;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
