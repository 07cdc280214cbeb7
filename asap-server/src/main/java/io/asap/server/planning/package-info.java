/**
 * Which plan runs: the one chosen at the start, and its successors after a reload or a change of
 * traffic.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.server.planning;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
