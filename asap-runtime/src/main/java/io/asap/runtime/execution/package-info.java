/**
 * One execution of a query: its steps, its limits, the writes that it sees, and what it has read.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.runtime.execution;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
