/**
 * The operators that ASAP adds to Calcite's algebra. Standard work stays in Calcite's own
 * operators.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.rel;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
