/** A plan wired up to run, with its kept results, and the queries that are attached to it. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.runtime.dataflow;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
