/**
 * Lowers SQL text to relational algebra, with accuracy hints, percentiles and time windows. The
 * validator and the rewrites stand apart from the parser, so that a JDBC driver can put them into
 * Calcite's own pipeline.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.sql;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
