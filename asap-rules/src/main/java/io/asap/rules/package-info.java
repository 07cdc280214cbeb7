/**
 * The rules that fill the memo, in the order that {@link io.asap.rules.AsapRules} gives. Each adds
 * candidates to the group that it matched, and none copies a reader or writes an edge.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.rules;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
