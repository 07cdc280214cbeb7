/**
 * Imports the files that users of Prometheus and Grafana already have: rules, dashboards and query
 * logs. A fault in one of their queries refuses that query alone.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.importer;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
