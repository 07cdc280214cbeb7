/**
 * A plan cut into work on partitions and a final stage, for engines that run it on many workers.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.runtime.shard;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
