/**
 * The streams that carry arriving rows, the chains of windows that they fill, and each layout's way
 * to merge those.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.runtime.window;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
