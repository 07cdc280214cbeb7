/** The checks of the facts that a guarantee rests on. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.runtime.evidence;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
