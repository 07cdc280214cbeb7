package io.asap.milp;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The ways to divide an allowance among columns whose errors add up, like the two sides of a ratio.
 * Sketches come in few sizes, so these can be listed, and every valid selection is within one.
 */
final class Splits {
  /** Past this many possible errors, each column gets the whole allowance. */
  private static final int MAX_COUNT = 1024;

  private final Map<Input, Optional<Set<Errors>>> possible = new HashMap<>();

  /** Returns the allowances that an input's own leaves for the producer of one of its edges. */
  List<Allowance> below(Edge edge, Allowance allowance) {
    Node producer = edge.producer;
    if (!allowance.fits(edge, producer.least)) {
      return List.of();
    }
    Optional<Set<Errors>> produced =
        allowance.fits(edge, producer.most) || !addsColumns(edge.input)
            ? Optional.empty()
            : produced(producer);
    if (produced.isEmpty()) {
      return List.of(allowance.below(edge));
    }
    List<Errors> widest = new ArrayList<>();
    for (Errors errors : produced.get()) {
      if (allowance.fits(edge, errors) && widest.stream().noneMatch(errors::isAtMost)) {
        widest.removeIf(other -> other.isAtMost(errors));
        widest.add(errors);
      }
    }
    return widest.stream().map(errors -> Allowance.of(errors, producer.most.size())).toList();
  }

  private static boolean addsColumns(Input input) {
    return input.links.stream().map(Input.Link::to).distinct().count() < input.links.size();
  }

  /** Returns all that an input can add to its reader's errors, or nothing if that is too much. */
  private Optional<Set<Errors>> possible(Input input) {
    Optional<Set<Errors>> known = possible.get(input);
    if (known == null) {
      known = collect(input);
      possible.put(input, known);
    }
    return known;
  }

  private Optional<Set<Errors>> collect(Input input) {
    Set<Errors> passed = new LinkedHashSet<>();
    for (Edge edge : input.edges) {
      Optional<Set<Errors>> produced = produced(edge.producer);
      produced.ifPresent(
          all -> all.stream().filter(input::admits).map(edge::pass).forEach(passed::add));
      if (produced.isEmpty() || passed.size() > MAX_COUNT) {
        return Optional.empty();
      }
    }
    return Optional.of(passed);
  }

  private Optional<Set<Errors>> produced(Node node) {
    Set<Errors> sums = Set.of(Errors.NONE);
    for (Input input : node.most.isNone() ? List.<Input>of() : node.inputs) {
      Optional<Set<Errors>> parts = node.isCyclic() ? Optional.empty() : possible(input);
      if (parts.isEmpty() || sums.size() * parts.get().size() > MAX_COUNT) {
        return Optional.empty();
      }
      Set<Errors> longer = new LinkedHashSet<>();
      sums.forEach(sum -> parts.get().forEach(part -> longer.add(sum.plus(part))));
      sums = longer;
    }
    return Optional.of(sums);
  }
}
