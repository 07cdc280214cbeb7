/**
 * Measures the cost model's constants on this machine, and reads the file that holds them. Families
 * are timed on their own, and the runtime through small plans on made-up data.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package io.asap.calibration;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
