package io.asap.bench.cluster;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.asap.bench.cluster.ClusterSeries.Motion;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Adds series that share some labels to a list. A name may stand for several: {@code a_{b,c}} is
 * {@code a_b} and {@code a_c}.
 */
final class Exporter {
  private final List<ClusterSeries> all;
  private final SortedMap<String, String> labels;

  Exporter(List<ClusterSeries> all) {
    this(all, new TreeMap<>());
  }

  private Exporter(List<ClusterSeries> all, SortedMap<String, String> labels) {
    this.all = all;
    this.labels = labels;
  }

  /** Returns one with more labels, which are names and values in turn. */
  Exporter with(String... more) {
    SortedMap<String, String> joined = new TreeMap<>(labels);
    Lists.partition(List.of(more), 2).forEach(label -> joined.put(label.get(0), label.get(1)));
    // Prometheus sends no label whose value is empty.
    joined.values().removeIf(String::isEmpty);
    return new Exporter(all, joined);
  }

  Exporter add(String names, Motion motion, double level) {
    int open = names.indexOf('{');
    if (open < 0) {
      all.add(new ClusterSeries(with("__name__", names).labels, motion, level));
      return this;
    }
    int close = names.indexOf('}');
    for (String choice : Splitter.on(',').split(names.substring(open + 1, close))) {
      add(names.substring(0, open) + choice + names.substring(close + 1), motion, level);
    }
    return this;
  }

  Exporter constant(String names, double value) {
    return add(names, Motion.CONSTANT, value);
  }

  Exporter gauge(String names, double level) {
    return add(names, level >= 100 ? Motion.WHOLE_GAUGE : Motion.GAUGE, level);
  }

  Exporter counter(String names, double perScrape) {
    return add(names, Motion.COUNTER, perScrape);
  }

  Exporter seconds(String names, double perScrape) {
    return add(names, Motion.SECONDS, perScrape);
  }

  /** Adds a series for each state. That of the present one is 1, and the others are 0. */
  Exporter states(String name, String label, String present, String... others) {
    with(label, present).constant(name, 1);
    List.of(others).forEach(other -> with(label, other).constant(name, 0));
    return this;
  }

  /** Adds a histogram of exponentially distributed values. Its bounds are separated by spaces. */
  Exporter histogram(String name, String bounds, double mean, double perScrape) {
    seconds(name + "_sum", mean * perScrape);
    for (String bound : Splitter.on(' ').split(bounds)) {
      double share = 1 - Math.exp(-Double.parseDouble(bound) / mean);
      with("le", bound).add(name + "_bucket", Motion.BUCKET, share * perScrape);
    }
    with("le", "+Inf").add(name + "_bucket", Motion.BUCKET, perScrape);
    return add(name + "_count", Motion.BUCKET, perScrape);
  }

  /** Adds what Prometheus and a client library tell of any target. */
  Exporter process() {
    return constant("up", 1)
        .gauge("scrape_duration_seconds", 0.2)
        .seconds("process_cpu_seconds_total", 1.5)
        .gauge("process_{resident,virtual}_memory_bytes", 3e8)
        .gauge("process_open_fds", 120)
        .constant("process_max_fds", 65_536);
  }
}
