/**
 * What the targets of an export share. A target is a deployment, a cost model and a writer, in a
 * package below this one; the planner is the same for all.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.export;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
