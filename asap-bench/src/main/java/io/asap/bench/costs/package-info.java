/** Holds the cost model against what plans really take. */
@NullMarked
package io.asap.bench.costs;

import org.jspecify.annotations.NullMarked;
