/**
 * A simulated fleet under public rules and dashboards. Each server gets its samples as Prometheus
 * sends them, and is asked what a ruler and Grafana ask.
 */
@NullMarked
package io.asap.bench.cluster;

import org.jspecify.annotations.NullMarked;
