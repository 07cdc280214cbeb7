/**
 * Stage 0: rewrites any logical algebra into the operators that the rules know, in one canonical
 * form.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.normalize;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
