/**
 * What the command's text and the page both say of a plan, so that they say it in the same words.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.report;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
