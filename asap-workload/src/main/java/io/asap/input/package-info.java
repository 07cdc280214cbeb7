/**
 * Reads text as people save it: files in their encodings, YAML, times and quantities. Every fault
 * is an InputException that names its place.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.input;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
