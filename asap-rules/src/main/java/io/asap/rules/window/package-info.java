/** Pass 2: rules that keep a stream in windows, and the choice of their grids. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.rules.window;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
