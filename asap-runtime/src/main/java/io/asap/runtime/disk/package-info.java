/**
 * Sealed chunks: pieces of history that never change, lie on a disk, and are read through a bounded
 * cache. What a chunk holds is up to the package that seals it.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.runtime.disk;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
