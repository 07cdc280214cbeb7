package io.asap.workload;

import org.apiguardian.api.API;

/**
 * An event table that lies in a file or a database, where its rows can be read again. A plan reads
 * the edges of its ranges from there, and so does not hold their rows.
 */
@API(status = API.Status.INTERNAL)
public interface ArchivedTable extends EventTable {
  /** Returns about how many nanoseconds longer a row takes to read from there than from memory. */
  double nanosPerRow();
}
