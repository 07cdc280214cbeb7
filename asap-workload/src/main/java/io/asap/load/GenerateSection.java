package io.asap.load;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import io.asap.data.Distribution;
import io.asap.data.GeneratedMetric;
import io.asap.input.Quantities;
import io.asap.input.Times;
import io.asap.input.YamlValue;
import io.asap.series.Labels;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** The {@code generate} key of a metric. */
final class GenerateSection {
  private static final List<String> DISTRIBUTIONS =
      List.of("uniform", "normal", "lognormal", "counter");
  private static final String DEFAULT_START = "2025-01-01";
  private static final int MAX_VALUES = 1_000_000;

  private GenerateSection() {}

  static GeneratedMetric read(YamlValue yaml, Labels labels) {
    yaml.allowKeys(
        ImmutableList.<String>builder()
            .add("seed", "start", "duration", "interval", "series")
            .addAll(DISTRIBUTIONS)
            .build());
    YamlValue series = yaml.child("series");
    Map<String, List<String>> dimensions =
        Maps.toMap(series.entries().keySet(), label -> values(label, series.child(label)));
    long seed = yaml.get("seed").map(GenerateSection::whole).orElse(0L);
    long start =
        yaml.get("start").map(time -> time.as(Times::parse)).orElse(Times.parse(DEFAULT_START));
    long duration = yaml.require("duration").millis();
    long interval = yaml.require("interval").as(Quantities::positiveMillis);
    Distribution distribution = distribution(yaml);
    return yaml.locate(
        () ->
            new GeneratedMetric(labels, dimensions, seed, start, duration, interval, distribution));
  }

  /** A label has the values that are listed, or as many as a number says. */
  private static List<String> values(String label, YamlValue yaml) {
    if (!yaml.isScalar()) {
      return yaml.items().stream().map(YamlValue::text).distinct().toList();
    } else if (yaml.atLeast(1) > MAX_VALUES) {
      throw yaml.fault("a label can have at most " + MAX_VALUES + " values");
    }
    return LongStream.rangeClosed(1, whole(yaml)).mapToObj(i -> label + "-" + i).toList();
  }

  private static long whole(YamlValue yaml) {
    if (yaml.number() % 1 != 0) {
      throw yaml.fault("'" + yaml.text() + "' must be a whole number");
    }
    return (long) yaml.number();
  }

  private static Distribution distribution(YamlValue generate) {
    String name = generate.oneOf(DISTRIBUTIONS);
    YamlValue yaml = generate.child(name);
    switch (name) {
      case "uniform" -> {
        yaml.allowKeys("min", "max");
        double min = yaml.require("min").number();
        double max = yaml.require("max").number();
        return yaml.locate(() -> new Distribution.Uniform(min, max));
      }
      case "normal" -> {
        yaml.allowKeys("mean", "stddev");
        return new Distribution.Normal(
            yaml.require("mean").number(), yaml.require("stddev").atLeast(0));
      }
      case "lognormal" -> {
        yaml.allowKeys("median", "sigma");
        return new Distribution.LogNormal(
            yaml.require("median").atLeast(0), yaml.require("sigma").atLeast(0));
      }
      default -> {
        yaml.allowKeys("rate", "reset_every");
        return new Distribution.Counter(
            yaml.require("rate").atLeast(0),
            yaml.get("reset_every")
                .map(every -> 1000.0 / every.as(Quantities::positiveMillis))
                .orElse(0.0));
      }
    }
  }
}
