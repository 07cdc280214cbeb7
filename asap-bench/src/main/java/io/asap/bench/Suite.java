package io.asap.bench;

import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** A group of measurements. It checks every answer that it times, and throws on a wrong one. */
@FunctionalInterface
public interface Suite {
  /** Prints {@link Table}s to standard output, and progress to standard error. */
  void run(Options options) throws Exception;

  /**
   * How large a fleet is, and how long it runs.
   *
   * @param scale 1 is about 100,000 series
   * @param hours the history that is loaded first
   * @param ticks how many scrapes are followed by requests, after a first that is reported apart
   */
  record Size(double scale, double hours, int ticks) {}

  /**
   * What the command was asked.
   *
   * @param root the checkout
   * @param scratch an empty folder, deleted afterwards
   * @param corpus public rules and dashboards
   * @param peers the folder of the programs {@code prometheus} and {@code victoria-metrics}
   * @param postgres the JDBC URL of a PostgreSQL in which a database may be created
   * @param only the names of the cases to run; none means all
   * @param quick whether to use little data, which tries the suite out and measures nothing useful
   */
  record Options(
      Path root,
      Path scratch,
      Optional<Path> corpus,
      Optional<Path> peers,
      Optional<String> postgres,
      Set<String> only,
      boolean quick,
      Size size) {
    public boolean includes(String name) {
      return only.isEmpty() || only.contains(name);
    }
  }
}
