/**
 * The assembled product for programs that embed it. Engine loads workload files, plans them, and
 * replays or verifies a plan on their data.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.engine;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
