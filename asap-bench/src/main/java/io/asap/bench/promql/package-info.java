/** PromQL over HTTP: {@code asap serve}, Prometheus and VictoriaMetrics get the same requests. */
@NullMarked
package io.asap.bench.promql;

import org.jspecify.annotations.NullMarked;
