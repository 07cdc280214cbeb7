/**
 * The memo: one {@link org.apache.calcite.plan.volcano.VolcanoPlanner} whose sets hold every way to
 * compute a workload. Rules add to it through calls, and later stages read an immutable view of its
 * groups, candidates and edges.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.memo;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
