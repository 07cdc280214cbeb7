/** Columns of summary states, and how rows are fed to them. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.runtime.state;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
