/** Stage 2: rules that give a candidate a timing, a lifetime and a schedule. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.rules.physical;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
