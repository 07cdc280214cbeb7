/** The raw samples and rows that are held, for how long, and what has changed in them. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.runtime.storage;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
