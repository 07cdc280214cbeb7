/**
 * Error contracts: how each operator carries error from its inputs to its outputs, and what the
 * evidence proves about its rows.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.contract;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
