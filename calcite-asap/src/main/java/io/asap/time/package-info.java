/**
 * Event time: schedules, spans relative to an evaluation, and grids of windows. Every time is a
 * count of milliseconds since the epoch.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.time;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
