package io.asap.accuracy;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.math.DoubleMath;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoublePredicate;

/**
 * Declared facts about the data, on which guarantees may rest.
 *
 * @param facts by subject: a metric's name, {@code table.column}, or a database's {@code
 *     schema.table}
 */
public record Evidence(Map<String, Map<Fact, Double>> facts) {
  public static final Evidence NONE = new Evidence(Map.of());

  /** A kind of fact. Its key in a workload file is its name in lower case. */
  public enum Fact {
    /** No value is smaller, and none is NaN. */
    MIN(0, Double::isFinite, "a finite number"),
    /** No value is larger, and none is NaN. */
    // Small, yet positive: nobody should be advised to declare that all values are negative.
    MAX(1e-9, Double::isFinite, "a finite number"),
    /** No range that a query reads holds more series. */
    MAX_SERIES(1, Fact::isCount, "a whole number, at least 1"),
    /** No range that a query reads holds more distinct values. */
    MAX_DISTINCT(1, Fact::isCount, "a whole number, at least 1"),
    /** Moving a quantile that a query asks for by ε moves its value by at most ε over this. */
    MIN_DENSITY(Double.POSITIVE_INFINITY, value -> value > 0 && Double.isFinite(value), "above 0"),
    /** The scores at ranks k and k + 1 differ by at least this share of the total weight. */
    RANK_GAP(1, value -> value > 0 && value <= 1, "above 0 and at most 1"),
    /**
     * No row of a database's table is added, changed or deleted more milliseconds after its time.
     */
    SETTLES_AFTER(0, value -> value >= 0, "at least 0");

    private final double mostFavourable;

    @SuppressWarnings("ImmutableEnumChecker") // A pure function.
    private final DoublePredicate isValid;

    private final String validValues;

    Fact(double mostFavourable, DoublePredicate isValid, String validValues) {
      this.mostFavourable = mostFavourable;
      this.isValid = isValid;
      this.validValues = validValues;
    }

    private static boolean isCount(double value) {
      return value >= 1 && DoubleMath.isMathematicalInteger(value);
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public Evidence {
    facts = ImmutableMap.copyOf(Maps.transformValues(facts, ImmutableMap::copyOf));
  }

  public Optional<Double> get(String subject, Fact fact) {
    return Optional.ofNullable(facts.getOrDefault(subject, Map.of()).get(fact));
  }

  /** Returns a fact: known if it is declared, open if it is not, and rejected if it is invalid. */
  public Claim<Double> claim(String subject, Fact fact) {
    Premise premise = new Premise(subject, fact);
    Double value = get(subject, fact).orElse(null);
    if (value == null) {
      return new Claim<>(fact.mostFavourable, Basis.lacking(premise));
    } else if (!fact.isValid.test(value)) {
      return invalid(premise, "is " + Guarantee.brief(value) + ", but must be " + fact.validValues);
    } else if (fact == Fact.MIN && value > get(subject, Fact.MAX).orElse(value)) {
      return invalid(premise, "is above its max");
    }
    return new Claim<>(value, Basis.on(premise, value));
  }

  private static Claim<Double> invalid(Premise premise, String fault) {
    return new Claim<>(
        premise.fact().mostFavourable,
        Basis.rejected("invalid evidence: " + premise + " " + fault));
  }
}
