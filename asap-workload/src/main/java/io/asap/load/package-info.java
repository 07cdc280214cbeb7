/**
 * Turns the files that a user names into declarations of queries, data and deployment. Each kind of
 * file has an Importer, which knows it by its content.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.load;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
