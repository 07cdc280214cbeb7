/**
 * The {@code jdbc:asap:} driver. It is Calcite's own, except that a statement which the optimizer
 * covers is planned and run by it.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.jdbc;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
