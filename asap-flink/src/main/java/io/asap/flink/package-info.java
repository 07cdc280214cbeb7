/**
 * Runs a plan file on Apache Flink. {@link io.asap.flink.FlinkPlan} turns a stream of events into a
 * stream of outcomes, and the rest are its operators and two jobs that use it.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.flink;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
