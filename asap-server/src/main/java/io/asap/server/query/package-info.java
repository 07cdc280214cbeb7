/** The routes that read samples and labels, and the JSON of their replies. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.server.query;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
