/**
 * What a summary family is, and what all families share. A sketch is one class, in a package below
 * this one, that holds its sizes, error bound, algorithm and serial form.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.family;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
