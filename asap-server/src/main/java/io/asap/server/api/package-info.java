/** What every part of the server shares: a call, its reply or error, the options and the meters. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.server.api;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
