/** The dictionary of series, and the postings by which a selector costs what it matches. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.runtime.index;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
