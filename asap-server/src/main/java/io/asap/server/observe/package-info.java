/** What is asked, and what the index holds, as a workload that can be planned. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.server.observe;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
