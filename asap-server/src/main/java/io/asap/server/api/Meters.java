package io.asap.server.api;

import io.asap.series.FloatText;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** The server's own counters, in Prometheus's text format. */
public final class Meters {
  public final Counter samples =
      new Counter(
          "asap_samples_total",
          "Samples received, by what became of them.",
          "outcome",
          Stream.of(SampleOutcome.values()).map(SampleOutcome::toString).toList());
  public final Counter answers =
      new Counter(
          "asap_answers_total",
          "Queries answered, by the path taken.",
          "path",
          List.of("plan", "states", "raw", "upstream"));
  public final Counter refusals =
      new Counter(
          "asap_refused_requests_total",
          "Requests that got an error, by its status.",
          "code",
          List.of("400", "413", "422", "503"));

  public final LongAdder warmUpAnswers = new LongAdder();

  /** A counter with one label. */
  public static final class Counter {
    private final String name;
    private final String help;
    private final String label;
    private final Map<String, LongAdder> counts = new ConcurrentSkipListMap<>();

    private Counter(String name, String help, String label, List<String> expected) {
      this.name = name;
      this.help = help;
      this.label = label;
      expected.forEach(value -> add(value, 0));
    }

    public void add(String value, long count) {
      counts.computeIfAbsent(value, key -> new LongAdder()).add(count);
    }

    private String text() {
      StringBuilder text = new StringBuilder(head(name, help, "counter"));
      counts.forEach(
          (value, count) ->
              text.append(name + "{" + label + "=\"" + value + "\"} " + count + "\n"));
      return text.toString();
    }
  }

  public String text() {
    return samples.text()
        + answers.text()
        + refusals.text()
        + gauge(
            "asap_warm_up_answers",
            "Queries answered to warm the JVM.",
            (double) warmUpAnswers.sum());
  }

  public static String gauge(String name, String help, double value) {
    return head(name, help, "gauge") + name + " " + FloatText.format(value) + "\n";
  }

  private static String head(String name, String help, String type) {
    return "# HELP " + name + " " + help + "\n# TYPE " + name + " " + type + "\n";
  }
}
