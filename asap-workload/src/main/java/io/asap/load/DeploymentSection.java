package io.asap.load;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import io.asap.input.Names;
import io.asap.input.Quantities;
import io.asap.input.YamlValue;
import io.asap.promql.PromqlOptions;
import io.asap.time.Layout;
import io.asap.workload.Deployment;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The {@code deployment} of workload files. Several files may each give some of its keys. */
final class DeploymentSection {
  private static final Set<String> FAMILIES = Deployment.DEFAULT.families();

  /** In the order in which they are applied. */
  private static final Map<String, BiFunction<Deployment, YamlValue, Deployment>> KEYS =
      ImmutableMap.<String, BiFunction<Deployment, YamlValue, Deployment>>builder()
          .put("objective", (d, yaml) -> d.withObjective(yaml.as(DeploymentSection::objective)))
          .put("memory", (d, yaml) -> d.withMemoryBytes(yaml.as(Quantities::bytes)))
          .put("disk", (d, yaml) -> d.withDiskBytes(yaml.as(Quantities::bytes)))
          .put("ingestion", (d, yaml) -> d.with(Deployment.Capability.INGESTION, yaml.isTrue()))
          .put("raw_windows", (d, yaml) -> d.with(Deployment.Capability.RAW_WINDOWS, yaml.isTrue()))
          .put(
              "keep_results",
              (d, yaml) -> d.with(Deployment.Capability.KEPT_RESULTS, yaml.isTrue()))
          .put("max_raw_retention", (d, yaml) -> d.withRawRetention(0, yaml.millis()))
          .put("raw_retention", DeploymentSection::withRawRetention)
          .put("lateness", (d, yaml) -> d.withLatenessMillis(yaml.millis()))
          .put(
              "families",
              (d, yaml) ->
                  d.withFamilies(set(yaml, name -> Names.resolve("family", name, FAMILIES))))
          .put(
              "layouts",
              (d, yaml) ->
                  d.withLayouts(set(yaml, name -> Names.constant("layout", name, Layout.class))))
          .put(
              "window_widths",
              (d, yaml) -> d.withAllDivisors(yaml.as(DeploymentSection::allDivisors)))
          .buildOrThrow();

  private static final Map<String, BiFunction<PromqlOptions, YamlValue, PromqlOptions>>
      PROMQL_KEYS =
          ImmutableMap.of(
              "lookback",
              (options, yaml) -> options.withLookbackMillis(yaml.as(Quantities::positiveMillis)),
              "evaluation_interval",
              (options, yaml) ->
                  options.withSubqueryStepMillis(yaml.as(Quantities::positiveMillis)));

  private final ListMultimap<String, YamlValue> given = ArrayListMultimap.create();

  void add(YamlValue section) {
    Set<String> keys = Sets.union(KEYS.keySet(), PROMQL_KEYS.keySet());
    section.allowKeys(keys);
    keys.forEach(key -> section.get(key).ifPresent(value -> given.put(key, value)));
  }

  Deployment read() {
    return read(Deployment.DEFAULT, KEYS);
  }

  PromqlOptions promql() {
    return read(PromqlOptions.DEFAULT, PROMQL_KEYS);
  }

  private <T> T read(T initial, Map<String, BiFunction<T, YamlValue, T>> keys) {
    T settings = initial;
    for (var key : keys.entrySet()) {
      YamlValue earlier = null;
      for (YamlValue value : given.get(key.getKey())) {
        T changed = key.getValue().apply(settings, value);
        if (earlier != null && !changed.equals(settings)) {
          throw value.fault(
              "'" + key.getKey() + "' has another value at " + earlier.place() + "; keep one");
        }
        settings = changed;
        earlier = value;
      }
    }
    return settings;
  }

  private static Deployment withRawRetention(Deployment deployment, YamlValue yaml) {
    if (yaml.millis() > deployment.maxRawRetentionMillis()) {
      throw yaml.fault("'raw_retention' is longer than 'max_raw_retention'; shorten it");
    }
    return deployment.withRawRetention(yaml.millis(), deployment.maxRawRetentionMillis());
  }

  private static Deployment.Objective objective(String name) {
    return Names.constant("objective", name, Deployment.Objective.class);
  }

  private static boolean allDivisors(String widths) {
    return !Names.resolve("value", widths, List.of("gcd", "all-divisors")).equals("gcd");
  }

  private static <T> Set<T> set(YamlValue list, Function<String, T> parser) {
    return list.items().stream().map(item -> item.as(parser)).collect(toImmutableSet());
  }
}
