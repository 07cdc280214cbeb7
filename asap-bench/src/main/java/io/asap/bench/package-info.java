/** The benchmark command and what its suites share. Each suite has a package of its own. */
@NullMarked
package io.asap.bench;

import org.jspecify.annotations.NullMarked;
