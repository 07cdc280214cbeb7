/**
 * Times the innermost loops with JMH. Each benchmark is in the package whose internals it calls, as
 * a test would be.
 */
@NullMarked
package io.asap.bench.kernels;

import org.jspecify.annotations.NullMarked;
