package io.asap.family;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableTable;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.io.Resources;
import io.asap.function.Statistic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.util.Util;

/** One of ASAP's own families. */
public abstract class AbstractFamily implements Family {
  /** The times that {@code asap calibrate} measured, by the names of the family and the step. */
  private static final ImmutableTable<String, String, Double> NANOS = readNanos();

  private final String name;
  private final Merging merging;
  private final Set<Feature> features;

  /** A way in which a family differs from the defaults of {@link Family}. */
  public enum Feature {
    SUBTRACTS,
    /** A state holds each distinct argument once. */
    DISTINCT
  }

  protected AbstractFamily(String name, Merging merging, Feature... features) {
    this.name = name;
    this.merging = merging;
    this.features = Sets.immutableEnumSet(List.of(features));
  }

  private static ImmutableTable<String, String, Double> readNanos() {
    ImmutableTable.Builder<String, String, Double> nanos = ImmutableTable.builder();
    try {
      List<List<String>> rows =
          Lists.transform(
              Resources.readLines(Resources.getResource(Family.class, "nanos.txt"), UTF_8),
              Splitter.on(' ').omitEmptyStrings()::splitToList);
      List<String> steps = rows.get(0);
      for (List<String> row : Util.skip(rows)) {
        for (int i = 1; i < steps.size(); i++) {
          nanos.put(row.get(0), steps.get(i).toUpperCase(Locale.ROOT), Double.valueOf(row.get(i)));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return nanos.buildOrThrow();
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final Merging merging() {
    return merging;
  }

  @Override
  public final boolean subtracts() {
    return features.contains(Feature.SUBTRACTS);
  }

  @Override
  public Optional<List<Integer>> itemOf(List<Integer> arguments) {
    return features.contains(Feature.DISTINCT) ? Optional.of(arguments) : Optional.empty();
  }

  @Override
  public final double nanos(StateStep step) {
    return requireNonNull(NANOS.get(name, step.name()), name);
  }

  @Override
  public final String toString() {
    return name;
  }

  /** Returns the error for a read of a statistic that a state does not hold. */
  public static IllegalArgumentException cannotRead(Statistic statistic) {
    return new IllegalArgumentException("this family does not answer " + statistic);
  }
}
