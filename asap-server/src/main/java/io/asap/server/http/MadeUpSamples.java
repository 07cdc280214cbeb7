package io.asap.server.http;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.server.ingest.RemoteProtocol;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Counters and gauges with the names and label values that some queries ask for. */
final class MadeUpSamples {
  private static final int SERIES = 120;
  private static final Pattern EQUALITY = Pattern.compile("(\\w+)\\s*=\\s*[\"']([^\"']+)");
  private static final List<String> BOUNDS = List.of("0.01", "0.1", "0.5", "1", "10", "+Inf");

  private final Random random = new Random(1);
  private final List<Labels> names = new ArrayList<>();
  private final double[] totals = new double[SERIES];

  MadeUpSamples(Set<String> metrics, List<String> queries) {
    Multimap<String, String> asked = LinkedHashMultimap.create();
    for (String query : queries) {
      for (Matcher equality = EQUALITY.matcher(query); equality.find(); ) {
        asked.put(equality.group(1), equality.group(2));
      }
    }
    List<String> named =
        metrics.stream().map(name -> name.equals(MetricTable.ALL.name()) ? "any" : name).toList();
    for (int i = 0; i < SERIES && !named.isEmpty(); i++) {
      int source = i / BOUNDS.size();
      Map<String, String> labels = new HashMap<>();
      labels.put("job", "job-" + source % 3);
      for (String label : asked.keySet()) {
        List<String> values = ImmutableList.copyOf(asked.get(label));
        labels.put(label, source % 4 == 3 ? "other" : values.get(source % values.size()));
      }
      labels.put(Labels.NAME, named.get(source % named.size()));
      labels.put("instance", "instance-" + source);
      labels.put("le", BOUNDS.get(i % BOUNDS.size()));
      names.add(Labels.copyOf(labels));
    }
  }

  /**
   * Returns a write request with the samples from one time up to another, both whole minutes.
   *
   * @param singly whether each sample has an entry of its own, as Prometheus sends them
   */
  byte[] request(long from, long to, boolean singly) {
    List<RemoteProtocol.TimeSeries> batch = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      int source = i / BOUNDS.size();
      long step = source % 10 == 9 ? 1000 : 15_000;
      Map<Long, Double> samples = new TreeMap<>();
      for (long time = from + source * 41L; time < to; time += step) {
        totals[i] += random.nextInt(10) + 10 * (i % BOUNDS.size());
        boolean isGauge = source % 5 == 4;
        samples.put(time, isGauge ? Math.exp(random.nextGaussian()) : totals[i]);
        if (singly || time + step >= to) {
          batch.add(new RemoteProtocol.TimeSeries(names.get(i), samples));
          samples = new TreeMap<>();
        }
      }
    }
    return RemoteProtocol.writeRequest(batch);
  }
}
