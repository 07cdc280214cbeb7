/** Exact accumulators, such as sums, variances and rates. Most keep a few numbers for each key. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.family.exact;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
