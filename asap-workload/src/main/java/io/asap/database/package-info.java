/**
 * Tables of a JDBC database, as a workload reads them. A recurring query's window becomes a stream,
 * of which each evaluation fetches only the rows that have not settled.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.database;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
