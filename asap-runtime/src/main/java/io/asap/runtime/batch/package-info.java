/** The columnar batches that operators pass on, and the means to do work on their keys once. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.runtime.batch;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
