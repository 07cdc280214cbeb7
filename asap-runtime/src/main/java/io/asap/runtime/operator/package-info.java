/** The relational operators. Each computes all the steps of an execution at once. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.runtime.operator;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
