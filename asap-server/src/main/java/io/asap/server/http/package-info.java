/** The HTTP server. It checks each request and hands it to its route. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.server.http;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
