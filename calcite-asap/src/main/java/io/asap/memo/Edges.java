package io.asap.memo;

import io.asap.accuracy.EvidenceMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The edges of a memo: from every candidate of a group to every input that reads the group. Logical
 * candidates are joined to logical ones and physical to physical.
 */
public final class Edges {
  private final Memo memo;

  /** Inputs that ask the same of the same group share one list. */
  private final Map<Requirement, List<Candidate>> admissible = new HashMap<>();

  Edges(Memo memo) {
    this.memo = memo;
  }

  /** Returns every edge between logical candidates. */
  public Stream<Edge> logical() {
    return memo.logical().stream().flatMap(this::into);
  }

  /** Returns every edge between physical candidates. */
  public Stream<Edge> physical() {
    return memo.physical().stream().flatMap(this::into);
  }

  /** Returns every edge into one input, rejected ones included. */
  public List<Edge> into(Candidate consumer, int input) {
    Requirement requirement = Requirement.of(consumer, input, memo.errors(), EvidenceMode.PROVEN);
    return requirement.producers().stream()
        .map(
            producer ->
                new Edge(
                    producer,
                    consumer,
                    input,
                    requirement.logicalRejection(producer),
                    requirement.physicalRejection(producer)))
        .toList();
  }

  private Stream<Edge> into(Candidate consumer) {
    return IntStream.range(0, consumer.inputs().size())
        .boxed()
        .flatMap(input -> into(consumer, input).stream());
  }

  /** Returns the producers whose edges into an input are admissible. */
  public List<Candidate> admissibleProducers(Candidate consumer, int input) {
    return admissibleProducers(consumer, input, EvidenceMode.PROVEN);
  }

  /** Returns the same, or with the optimistic mode also those that only wait for evidence. */
  public List<Candidate> admissibleProducers(Candidate consumer, int input, EvidenceMode mode) {
    return admissible.computeIfAbsent(
        Requirement.of(consumer, input, memo.errors(), mode), Requirement::admitted);
  }

  /** Returns the physical candidates that may answer a query, given by its position. */
  public List<Candidate> admissibleAnswers(int query) {
    return Requirement.ofAnswer(memo, query).admitted();
  }

  /** Returns why a physical candidate of a query's root group cannot answer it, if it cannot. */
  public Optional<String> answerRejection(int query, Candidate producer) {
    Requirement requirement = Requirement.ofAnswer(memo, query);
    return requirement.logicalRejection(producer).or(() -> requirement.physicalRejection(producer));
  }
}
