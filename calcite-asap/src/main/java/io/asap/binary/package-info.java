/**
 * The binary form in which states, keys and rows are stored. It names no Java class, and a stream
 * that is read back yields values equal to those written.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.binary;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
