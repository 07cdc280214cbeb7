/**
 * Plan selection as a mixed-integer program, solved by SCIP. The problem is first cut into
 * independent components and shrunk by reductions that keep an optimum.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.milp;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
