/**
 * What rows a state holds, derived from the operators below it. Rules find what can be shared by
 * comparing coverage, and the memo refuses a merge whose coverage is not its group's.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.coverage;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
