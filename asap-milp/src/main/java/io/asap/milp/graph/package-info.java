/** The selection problem as an immutable graph of options and edges, and a solution in it. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.milp.graph;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
