/**
 * Asks the upstream a share of the questions again, and compares its answers with those given here.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.server.audit;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
