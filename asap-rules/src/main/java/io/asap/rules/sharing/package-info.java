/** Pass 2: rules that let one query read what another needs anyway. */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.rules.sharing;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
