/** The way from a remote write into the runtime. It also knows which times have arrived whole. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.server.ingest;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
