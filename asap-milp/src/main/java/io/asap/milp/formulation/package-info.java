/** The mixed-integer program, with a method for each kind of row, and the call to OR-Tools. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.milp.formulation;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
