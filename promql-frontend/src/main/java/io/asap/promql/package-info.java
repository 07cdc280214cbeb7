/**
 * The PromQL front end: a parser, Prometheus's type checks, and the lowering to relational algebra.
 * Callers need only {@link io.asap.promql.PromqlFrontend}.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.promql;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
