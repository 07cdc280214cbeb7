/**
 * Functions that expand into other expressions once the types of their operands are known, and the
 * scalar functions that they expand into. Both dialects take their arithmetic on times from here.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.sql.macro;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
