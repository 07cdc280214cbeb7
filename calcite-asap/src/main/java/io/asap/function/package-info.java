/**
 * The functions that ASAP adds to Calcite's algebra. A statistic names what an aggregate computes,
 * whichever language asked for it.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.function;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
