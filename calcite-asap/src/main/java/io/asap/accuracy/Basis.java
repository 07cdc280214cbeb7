package io.asap.accuracy;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a statement about the data stands on. It is <em>rejected</em> if there is an objection, else
 * <em>open</em> if a fact is missing, else <em>known</em>.
 *
 * @param premises the facts that it takes to be true, with their values
 * @param missing the facts that it needs and that nobody has declared
 * @param objection why it cannot be relied on, whatever else is declared
 */
public record Basis(
    Map<Premise, Double> premises, Set<Premise> missing, Optional<String> objection) {
  /** The basis of what follows from the query alone. */
  public static final Basis NONE = new Basis(Map.of(), Set.of(), Optional.empty());

  public Basis {
    premises = ImmutableSortedMap.copyOf(premises);
    missing = ImmutableSortedSet.copyOf(missing);
  }

  public static Basis on(Premise premise, double value) {
    return new Basis(Map.of(premise, value), Set.of(), Optional.empty());
  }

  public static Basis lacking(Premise premise) {
    return new Basis(Map.of(), Set.of(premise), Optional.empty());
  }

  public static Basis rejected(String objection) {
    return new Basis(Map.of(), Set.of(), Optional.of(objection));
  }

  /** Returns the basis of a statement that needs both. */
  public Basis and(Basis other) {
    if (equals(NONE) || other.equals(NONE)) {
      return equals(NONE) ? other : this;
    }
    Map<Premise, Double> both = new HashMap<>(premises);
    both.putAll(other.premises);
    return new Basis(both, Sets.union(missing, other.missing), objection.or(other::objection));
  }

  public boolean isKnown() {
    return missing.isEmpty() && objection.isEmpty();
  }

  public boolean isOpen() {
    return !missing.isEmpty() && objection.isEmpty();
  }

  public boolean isRejected() {
    return objection.isPresent();
  }

  /** Returns why no guarantee may stand on this, or nothing if it is known. */
  public Optional<String> reason() {
    if (!isOpen()) {
      return objection;
    }
    String state = premises.isEmpty() ? "missing" : "partial";
    return Optional.of("open, " + state + " evidence: needs " + Premise.declaration(missing));
  }

  /** Returns a rejection that blames the premises, if there are any, for what they do not show. */
  public Basis failsToShow(String statement) {
    if (isRejected()) {
      return this;
    } else if (premises.isEmpty() || isOpen()) {
      return rejected("no evidence can show that " + statement);
    }
    return rejected(
        premises.entrySet().stream()
            .map(fact -> fact.getKey() + " is " + Guarantee.brief(fact.getValue()))
            .collect(joining(" and ", "unfit evidence: ", ", which does not show that "))
            .concat(statement));
  }
}
