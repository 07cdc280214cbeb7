/**
 * The properties that tell the candidates of a group apart, each a Calcite trait. {@link
 * io.asap.trait.Traits} reads and writes them together and refuses combinations that mean nothing.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.trait;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
