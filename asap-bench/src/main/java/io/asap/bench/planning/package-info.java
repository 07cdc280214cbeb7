/** How the time to plan grows with the number of queries. */
@NullMarked
package io.asap.bench.planning;

import org.jspecify.annotations.NullMarked;
