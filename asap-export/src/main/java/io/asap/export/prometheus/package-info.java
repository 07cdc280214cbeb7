/**
 * Prometheus as a target: what is worth a recording rule, and the files that record and read it.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.export.prometheus;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
