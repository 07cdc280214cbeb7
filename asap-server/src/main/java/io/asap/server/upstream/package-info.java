/** The Prometheus behind the server, which answers what the server cannot and fills its gaps. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.server.upstream;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
