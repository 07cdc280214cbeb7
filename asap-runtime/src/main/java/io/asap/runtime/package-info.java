/**
 * Executes a selected plan. Rows go once into the streams and window chains that want them, and an
 * evaluation pulls results through the scheduled operators above those.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.runtime;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
