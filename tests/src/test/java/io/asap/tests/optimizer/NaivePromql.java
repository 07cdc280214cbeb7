package io.asap.tests.optimizer;

import static java.util.stream.Collectors.joining;

import io.asap.promql.PromqlFrontend;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;

/** {@code outer by (job) (function(x{matchers}[range] offset offset))}, each part optional. */
record NaivePromql(
    String outer, String function, Map<String, String> matchers, long range, long offset)
    implements NaiveQuery {
  static final List<String> FUNCTIONS =
      List.of(
          "rate",
          "increase",
          "delta",
          "sum_over_time",
          "sum_over_time",
          "count_over_time",
          "count_over_time",
          "avg_over_time",
          "min_over_time",
          "max_over_time",
          "changes",
          "resets",
          "idelta",
          "deriv",
          "stdvar_over_time",
          "");
  private static final long LOOKBACK = 300_000;

  static NaivePromql draw(Random random, String function, long range, long offset) {
    return new NaivePromql(
        NaiveQuery.pick(random, List.of("", "sum", "sum", "max")),
        function,
        NaiveQuery.pick(
            random,
            List.of(
                Map.of(),
                Map.of(),
                Map.of(),
                Map.of("code", "500"),
                Map.of("job", "api"),
                Map.of("job", "api", "code", "200"))),
        function.isEmpty() ? LOOKBACK : range,
        offset);
  }

  @Override
  public String text() {
    String selector =
        new TreeMap<>(matchers)
            .entrySet().stream()
                .map(m -> m.getKey() + "='" + m.getValue() + "'")
                .collect(joining(",", "x{", "}"));
    String inner =
        function
            + "("
            + selector
            + (function.isEmpty() ? "" : "[" + range + "ms]")
            + (offset == 0 ? "" : " offset " + offset + "ms")
            + ")";
    return outer.isEmpty() ? inner : outer + " by (job) (" + inner + ")";
  }

  @Override
  public RelNode lower() {
    return new PromqlFrontend().lower(text());
  }

  @Override
  public int keyCount() {
    return 1;
  }

  @Override
  public Map<List<Object>, List<Expected>> evaluate(List<StreamEvent> events, long time) {
    long end = time - offset;
    Map<Map<String, String>, List<StreamEvent>> series =
        events.stream()
            .filter(event -> event.time() > end - range && event.time() <= end)
            .filter(event -> event.labels().entrySet().containsAll(matchers.entrySet()))
            .collect(Collectors.groupingBy(StreamEvent::labels));
    Map<List<Object>, List<Expected>> groups = new HashMap<>();
    series.forEach(
        (labels, samples) -> {
          Map<String, String> key =
              new HashMap<>(outer.isEmpty() ? labels : Map.of("job", labels.get("job")));
          if (outer.isEmpty() && function.isEmpty()) {
            key.put("__name__", "x");
          }
          apply(samples, end)
              .ifPresent(
                  value -> groups.computeIfAbsent(List.of(key), k -> new ArrayList<>()).add(value));
        });
    groups.replaceAll(
        (key, members) -> {
          List<Double> values = members.stream().map(Expected::value).toList();
          Expected all =
              outer.equals("max")
                  ? Expected.extreme(values, Comparator.naturalOrder())
                  : Expected.sum(values);
          return List.of(
              new Expected(
                  all.value(), all.scale() + members.stream().mapToDouble(Expected::scale).sum()));
        });
    return groups;
  }

  private Optional<Expected> apply(List<StreamEvent> all, long end) {
    if (function.isEmpty()) {
      return Optional.ofNullable(all.get(all.size() - 1).value()).map(Expected::exactly);
    }
    List<StreamEvent> samples = all.stream().filter(event -> event.value() != null).toList();
    List<Double> values = samples.stream().map(StreamEvent::value).toList();
    int count = values.size();
    if (count
        < (Set.of("rate", "increase", "delta", "idelta", "deriv").contains(function) ? 2 : 1)) {
      return Optional.empty();
    }
    return Optional.of(
        switch (function) {
          case "sum_over_time" -> Expected.sum(values);
          case "count_over_time" -> Expected.exactly(count);
          case "avg_over_time" -> Expected.average(values);
          case "min_over_time" -> Expected.extreme(values, Comparator.reverseOrder());
          case "max_over_time" -> Expected.extreme(values, Comparator.naturalOrder());
          case "changes" ->
              Expected.exactly(
                  (double)
                      IntStream.range(1, count)
                          .filter(i -> !values.get(i).equals(values.get(i - 1)))
                          .count());
          case "resets" ->
              Expected.exactly(
                  (double)
                      IntStream.range(1, count)
                          .filter(i -> values.get(i) < values.get(i - 1))
                          .count());
          case "idelta" -> Expected.exactly(values.get(count - 1) - values.get(count - 2));
          case "stdvar_over_time" -> variance(values);
          case "deriv" -> slope(samples, values);
          default -> extrapolated(samples, values, end);
        });
  }

  private static Expected variance(List<Double> values) {
    if (!values.stream().allMatch(Double::isFinite)) {
      return Expected.exactly(Double.NaN);
    }
    double mean = Expected.average(values).value();
    double variance =
        Expected.average(values.stream().map(value -> (value - mean) * (value - mean)).toList())
            .value();
    return new Expected(variance, 1 + variance);
  }

  private static Expected slope(List<StreamEvent> samples, List<Double> values) {
    if (!values.stream().allMatch(Double::isFinite)) {
      return Expected.exactly(Double.NaN);
    }
    List<Double> seconds =
        samples.stream().map(sample -> (sample.time() - samples.get(0).time()) / 1000.0).toList();
    double middle = Expected.average(seconds).value();
    Expected covariance =
        Expected.sum(
            IntStream.range(0, values.size())
                .mapToObj(i -> (seconds.get(i) - middle) * values.get(i))
                .toList());
    double spread =
        Expected.sum(seconds.stream().map(second -> (second - middle) * (second - middle)).toList())
            .value();
    return new Expected(covariance.value() / spread, covariance.scale() / spread);
  }

  private Expected extrapolated(List<StreamEvent> samples, List<Double> values, long end) {
    int last = values.size() - 1;
    boolean counter = !function.equals("delta");
    double change = values.get(last) - values.get(0);
    for (int i = 1; counter && i <= last; i++) {
      change += values.get(i) < values.get(i - 1) ? values.get(i - 1) : 0;
    }
    double sampled = (samples.get(last).time() - samples.get(0).time()) / 1000.0;
    double spacing = sampled / last;
    double before = (samples.get(0).time() - (end - range)) / 1000.0;
    double after = (end - samples.get(last).time()) / 1000.0;
    before = before >= spacing * 1.1 ? spacing / 2 : before;
    after = after >= spacing * 1.1 ? spacing / 2 : after;
    double toZero = sampled * (values.get(0) / change);
    if (counter && change > 0 && values.get(0) >= 0 && toZero < before) {
      before = toZero;
    }
    double factor =
        (sampled + before + after) / sampled / (function.equals("rate") ? range / 1000.0 : 1);
    return new Expected(change * factor, Expected.sum(values).scale() * factor);
  }
}
