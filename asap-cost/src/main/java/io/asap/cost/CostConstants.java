package io.asap.cost;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.StateStep;
import io.asap.family.catalog.Families;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * What each step of the runtime costs: every {@link Constant}, and the {@link StateStep}s of each
 * family. Immutable. A step that is not given costs what its {@linkplain Family#nanos family} says.
 */
public final class CostConstants {
  /** The version of the {@linkplain #text file}. It goes up when a name changes its meaning. */
  public static final int VERSION = 1;

  /** Those of the resource {@code costs.yaml}, which {@code asap calibrate} wrote. */
  public static final CostConstants DEFAULT = readDefaults();

  private static final MathContext DIGITS = new MathContext(3);

  private final ImmutableMap<String, Double> values;
  private final Map<String, Map<StateStep, Double>> stepNanos = new ConcurrentHashMap<>();
  private final boolean hasDisk;

  private CostConstants(Map<String, Double> values, boolean hasDisk) {
    this.values = ImmutableMap.copyOf(values);
    this.hasDisk = hasDisk;
  }

  /** The file is so plain a YAML that it is a properties file too. */
  private static CostConstants readDefaults() {
    Properties file = new Properties();
    try (InputStream in = CostConstants.class.getResourceAsStream("costs.yaml")) {
      file.load(requireNonNull(in, "costs.yaml"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new CostConstants(
        Maps.transformValues(Maps.fromProperties(file), Double::parseDouble), false);
  }

  /** Returns the name of every value that can be given. */
  public static List<String> keys() {
    List<String> keys = new ArrayList<>(Stream.of(Constant.values()).map(Constant::key).toList());
    for (Family family : Families.all()) {
      Stream.of(StateStep.values()).forEach(step -> keys.add(step.key(family)));
    }
    return keys;
  }

  public double get(Constant constant) {
    return requireNonNull(values.get(constant.key()));
  }

  private double get(Family family, StateStep step) {
    return values.getOrDefault(step.key(family), family.nanos(step));
  }

  StateCosts of(Family family, Parameters parameters) {
    double factor = get(Constant.STATE_STEP_FACTOR);
    Map<StateStep, Double> nanos =
        stepNanos.computeIfAbsent(
            family.name(),
            name -> Maps.toMap(List.of(StateStep.values()), step -> factor * get(family, step)));
    return new StateCosts(family, parameters, nanos);
  }

  public CostConstants with(Constant constant, double value) {
    return with(Map.of(constant.key(), value));
  }

  /** Returns these constants with some replaced, by their {@linkplain #keys names}. */
  public CostConstants with(Map<String, Double> changes) {
    Set<String> unknown = Sets.difference(changes.keySet(), Set.copyOf(keys()));
    checkArgument(unknown.isEmpty(), "there are no such constants as %s", unknown);
    changes.forEach(
        (key, value) ->
            checkArgument(
                value >= 0 && Double.isFinite(value), "%s must be finite and not negative", key));
    Map<String, Double> changed = new HashMap<>(values);
    changed.putAll(changes);
    return new CostConstants(changed, hasDisk);
  }

  /** Returns these constants for a plan that will run on a data folder. */
  public CostConstants withDisk() {
    return new CostConstants(values, true);
  }

  boolean hasDisk() {
    return hasDisk;
  }

  /** Returns the file that holds these constants, to three digits. */
  public String text() {
    StringBuilder text = new StringBuilder("version: " + VERSION + "\n\n");
    for (Constant constant : Constant.values()) {
      text.append("# ").append(constant.description()).append('\n');
      text.append(line(constant.key(), get(constant)));
    }
    text.append(
        "\n# By family. A state that is still a list costs by the item, a full one by the byte.");
    for (Family family : Families.all()) {
      text.append('\n');
      for (StateStep step : StateStep.values()) {
        if (get(family, step) > 0 || family.nanos(step) > 0) {
          text.append(line(step.key(family), get(family, step)));
        }
      }
    }
    return text.toString();
  }

  private static String line(String key, double exact) {
    BigDecimal value = BigDecimal.valueOf(exact).round(DIGITS);
    return key + ": " + value.stripTrailingZeros().toPlainString() + "\n";
  }
}
