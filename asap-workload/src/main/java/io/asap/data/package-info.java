/**
 * The rows and samples that a workload declares, read from files or generated. They are sorted by
 * time into temporary files, ready to be profiled and replayed.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.data;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
