/**
 * The asap command and its reports. Results go to standard output, and everything else to standard
 * error.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.cli;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
