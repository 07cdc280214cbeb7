/** SQL beside DuckDB and stock Calcite, all in this JVM and on the same seeded events. */
@NullMarked
package io.asap.bench.sql;

import org.jspecify.annotations.NullMarked;
