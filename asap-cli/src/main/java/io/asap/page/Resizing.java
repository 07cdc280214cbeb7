package io.asap.page;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import io.asap.family.Parameters;
import io.asap.memo.Candidate;
import io.asap.page.Wiring.Use;
import io.asap.selection.Selection;
import io.asap.trait.StateType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A selection with one sketch at another size. States keep their size through a merge or a filter,
 * so all operators that pass them on must change together.
 *
 * <pre>
 *   chain(0.005) ┬ merge(0.005) ─ estimate        chain(0.01) ┬ merge(0.01) ─ estimate
 *                └ merge(0.005) ─ estimate   =&gt;               └ merge(0.01) ─ estimate
 * </pre>
 */
final class Resizing {
  private final Wiring before;
  private final Map<Integer, Integer> twins = new LinkedHashMap<>();
  private final List<Candidate> lacking = new ArrayList<>();

  /** Resizes the states of a selected option. */
  Resizing(Wiring wiring, List<Candidate> candidates, int option, Parameters size) {
    this.before = wiring;
    Traverser<Integer> walk =
        Traverser.forGraph(
            id ->
                Streams.concat(
                        wiring.producers(id).stream(),
                        wiring.uses(id).stream().filter(use -> !use.isAnswer()).map(Use::reader))
                    .filter(next -> StateType.familyOf(candidates.get(next).rel()).isPresent())
                    .toList());
    for (int member : walk.breadthFirst(option)) {
      Candidate one = candidates.get(member);
      twinOf(one, size)
          .ifPresentOrElse(twin -> twins.put(member, twin.id()), () -> lacking.add(one));
    }
  }

  /** Returns the operators that would have to change, but do not come in the new size. */
  List<Candidate> lacking() {
    return lacking;
  }

  private static Optional<Candidate> twinOf(Candidate one, Parameters size) {
    return one.group().physical().stream()
        .filter(
            other ->
                other.traits().equals(one.traits().with(size))
                    && other.rel().getClass() == one.rel().getClass()
                    && other.inputs().equals(one.inputs())
                    && Caption.arguments(other.rel()).equals(Caption.arguments(one.rel())))
        .findFirst();
  }

  /** Returns what takes the place of a selected option, which is itself unless it is resized. */
  int twin(int option) {
    return twins.getOrDefault(option, option);
  }

  /** Returns the queries whose answers change, by their positions. */
  Set<Integer> queries() {
    return twins.keySet().stream()
        .flatMap(member -> before.queriesOf(member).stream())
        .collect(ImmutableSet.toImmutableSet());
  }

  /** Returns a reading in the selection that the new size does not allow, if there is one. */
  Optional<Use> refusal() {
    return twins.keySet().stream()
        .flatMap(member -> before.uses(member).stream())
        .filter(
            use ->
                before.feed(twin(use.reader()), use.position(), twin(use.feed().producer()))
                    == null)
        .findFirst();
  }

  /** Returns the resized selection, provided that nothing is lacking or refused. */
  Wiring wiring() {
    Map<Integer, List<Integer>> producers = new HashMap<>();
    before
        .selection
        .producers()
        .forEach(
            (reader, inputs) ->
                producers.putIfAbsent(twin(reader), inputs.stream().map(this::twin).toList()));
    return new Wiring(before.problem, new Selection(producers, before.selection.answers(), 0));
  }
}
