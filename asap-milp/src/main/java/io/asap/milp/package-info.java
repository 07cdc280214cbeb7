/**
 * Plan selection as a mixed-integer program. Read {@code formulation.Formulation} first: the other
 * packages only make its model small, and {@link io.asap.milp.MilpSelector} runs them in order.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.milp;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
