/**
 * Prometheus's HTTP API over a running plan. Remote write feeds it, and what it cannot answer whole
 * goes to an upstream Prometheus.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.serve;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
