/** Pass 1: the ways to compute an aggregate or a top-k from states, and their sizes and metrics. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.rules.summary;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
