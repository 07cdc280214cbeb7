package io.asap.bench.month;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Computes the rules' answers from the samples, by the definition of {@code rate} in Prometheus 3.
 */
final class BurnRateOracle {
  /** A rule's range, and the time at which it is asked, in milliseconds from the first minute. */
  record Question(long rangeMillis, long time) {}

  private BurnRateOracle() {}

  /** Returns, for each question, the share of each job's requests that are errors. */
  static List<Map<String, Double>> answer(int series, int minutes, List<Question> questions) {
    Map<String, double[]> errors = new HashMap<>();
    Map<String, double[]> requests = new HashMap<>();
    for (int place = 0; place < series; place++) {
      for (int minute = 0; minute < minutes; ) {
        RequestCounter counter = new RequestCounter(place, minute);
        minute = Math.min(minutes, counter.ended);
        double[] rates = rates(counter, counter.next(minute - counter.born), questions);
        for (Map<String, double[]> sums :
            counter.countsErrors() ? List.of(errors, requests) : List.of(requests)) {
          double[] sum = sums.computeIfAbsent(counter.job(), job -> new double[rates.length]);
          Arrays.setAll(sum, i -> sum[i] + rates[i]);
        }
      }
    }
    return IntStream.range(0, questions.size())
        .<Map<String, Double>>mapToObj(
            i ->
                Maps.transformEntries(
                    errors,
                    (job, sum) -> requireNonNull(sum)[i] / requireNonNull(requests.get(job))[i]))
        .toList();
  }

  private static double[] rates(RequestCounter counter, double[] values, List<Question> questions) {
    double[] risen = new double[values.length];
    for (int i = 1; i < values.length; i++) {
      risen[i] = risen[i - 1] + (values[i] < values[i - 1] ? values[i] : values[i] - values[i - 1]);
    }
    long step = RequestCounter.SCRAPE_MILLIS;
    long origin = counter.born * step + counter.offsetMillis;
    double[] rates = new double[questions.size()];
    for (int i = 0; i < rates.length; i++) {
      long end = questions.get(i).time - origin;
      long start = end - questions.get(i).rangeMillis;
      int first = (int) Math.max(0, Math.floorDiv(start, step) + 1);
      int last = (int) Math.min(values.length - 1, Math.floorDiv(end, step));
      if (first < last && risen[last] > risen[first]) {
        double rise = risen[last] - risen[first];
        double sampled = (double) (last - first) * step;
        double before = Math.min(reach(first * step - start), sampled * values[first] / rise);
        double covered = before + sampled + reach(end - last * step);
        rates[i] = rise * covered / sampled / ((end - start) / 1000.0);
      }
    }
    return rates;
  }

  /** A series is extrapolated to the end of the range if that is near, and else by half a step. */
  private static double reach(long toEnd) {
    return toEnd < 1.1 * RequestCounter.SCRAPE_MILLIS ? toEnd : RequestCounter.SCRAPE_MILLIS / 2.0;
  }
}
