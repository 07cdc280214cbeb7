/**
 * The plan file: a selected plan as versioned JSON, which another process can run without the
 * planner. A file of any released version stays readable.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.format;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
