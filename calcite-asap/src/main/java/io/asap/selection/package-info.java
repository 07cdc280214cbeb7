/**
 * The choice of one joint plan, stated in numbers alone: options, what may feed them, and what each
 * costs. A selector solves it without knowing any operator.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.selection;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
