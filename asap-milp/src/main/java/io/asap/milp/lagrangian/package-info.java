/** A lower bound on the cost, and the reduced-cost fixing that deletes edges with it. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.milp.lagrangian;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
