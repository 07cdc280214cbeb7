/**
 * What a user hands to the planner: queries, the tables they read, and the deployment that will run
 * them. Nothing here knows which language a query came from.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.workload;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
