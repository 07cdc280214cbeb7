/**
 * What ASAP knows of an operator, as Calcite's metadata: the coverage of its states and the error
 * of its columns.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.metadata;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
