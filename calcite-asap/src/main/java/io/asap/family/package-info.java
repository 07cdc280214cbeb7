/**
 * Summary families: the exact accumulators and sketches in which state is kept. A family is one
 * class that holds its sizes, its error bound and its algorithm.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.family;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
