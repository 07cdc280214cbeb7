/**
 * What a query asks for and what a plan promises: metrics, targets and guarantees. Error contracts
 * say how each operator carries error from its inputs to its outputs.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.accuracy;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
