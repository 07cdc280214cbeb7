/**
 * PostgreSQL's dialect: its syntax on Calcite's Babel parser, the meaning of its functions and
 * operators, and the way back from algebra to its SQL.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.sql.postgresql;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
