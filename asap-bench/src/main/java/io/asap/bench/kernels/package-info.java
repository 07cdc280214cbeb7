/** Times the innermost loops with JMH. */
@NullMarked
package io.asap.bench.kernels;

import org.jspecify.annotations.NullMarked;
