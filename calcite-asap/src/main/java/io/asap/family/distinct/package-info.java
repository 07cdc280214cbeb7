/** Distinct counts: the exact set of values, HyperLogLog and Theta. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.family.distinct;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
