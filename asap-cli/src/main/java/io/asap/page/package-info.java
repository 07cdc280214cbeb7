/**
 * Pictures of a plan: a page that needs no network, and the same graph for Graphviz. Whatever a
 * workload's author wrote reaches both as text, never as markup.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.page;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
