/**
 * Sketches of the heaviest items: Count-Min with a heap for weights, and frequent items for counts.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.family.topk;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
