/**
 * Keeps a live workload on disk, as a checkpoint and a log of what came after it. It knows nothing
 * of what a logged record means.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.store;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
