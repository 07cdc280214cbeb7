/**
 * The planner, which runs the stages, and the plan that it selects. Rules, cost model and selector
 * are handed in.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.plan;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
