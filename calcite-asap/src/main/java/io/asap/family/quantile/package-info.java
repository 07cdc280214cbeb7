/**
 * Quantiles: exact ones from every value, KLL within a rank error, and DDSketch within a relative
 * error.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.family.quantile;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
