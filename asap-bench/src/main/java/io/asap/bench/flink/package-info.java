/**
 * The same plan and the same samples on the local engine and on Flink. It measures throughput, the
 * bytes that cross each shuffle, and the state that a series takes.
 */
@NullMarked
package io.asap.bench.flink;

import org.jspecify.annotations.NullMarked;
