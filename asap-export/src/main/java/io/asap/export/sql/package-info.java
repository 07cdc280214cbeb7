/**
 * Exports a plan as roll-up tables in PostgreSQL or DuckDB: the database's statistics and costs,
 * the scripts that keep the tables, and the queries and dashboards that read them.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.export.sql;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
