/**
 * Time series as relations: label sets, metric tables, and the scalar functions over them. The
 * functions follow PromQL's arithmetic where Calcite's operators differ from it.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.series;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
