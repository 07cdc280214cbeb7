/**
 * What an export promises, and the checks of that on a running Prometheus. They only read, at a
 * bounded rate.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.export.prometheus.verify;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
