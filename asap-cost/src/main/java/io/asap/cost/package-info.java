/**
 * Statistics about the data, and the cost model that prices candidates with them. Statistics set
 * costs, never guarantees.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.cost;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
