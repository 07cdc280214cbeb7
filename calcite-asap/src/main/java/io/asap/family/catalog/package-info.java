/** Finds a family by its name, or by what it computes. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.family.catalog;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
