package io.asap.bench.cluster;

import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;

/** What is monitored, and the rules and dashboards that watch it. */
interface Fleet {
  /**
   * A place that a pod or a host fills, until another takes it.
   *
   * @param series those of the first occupant, the second, and so on
   * @param lifetime how many scrapes each stays
   * @param age how many scrapes the first has had at the start
   */
  record Member(IntFunction<List<ClusterSeries>> series, int lifetime, int age) {
    static Member lasting(List<ClusterSeries> series) {
      return new Member(generation -> series, Integer.MAX_VALUE, 0);
    }

    int generationAt(int scrape) {
      return (age + scrape) / lifetime;
    }
  }

  List<Member> members();

  List<Path> rules();

  /** Returns the dashboards that stay open. */
  List<Dashboard> dashboards();

  /** Returns one of those with a value that nobody has chosen yet, once for each such value. */
  List<Dashboard> browsed();
}
