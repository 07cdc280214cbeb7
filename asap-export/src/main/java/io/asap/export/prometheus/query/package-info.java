/**
 * The user's rules and panels as PromQL that an export can edit. Grafana's variables become
 * placeholders, and are put back afterwards.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.export.prometheus.query;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
