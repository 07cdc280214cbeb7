/** A month of counters under burn-rate rules, with a heap that is smaller than the history. */
@NullMarked
package io.asap.bench.month;

import org.jspecify.annotations.NullMarked;
