package io.asap.memo;

import java.util.Optional;

/**
 * A candidate as the producer of one input of another.
 *
 * @param logicalRejection why accuracy or structure rules it out, if it does
 * @param physicalRejection why timing, lifetime or schedule rules it out, if it does; never between
 *     logical candidates
 */
public record Edge(
    Candidate producer,
    Candidate consumer,
    int input,
    Optional<String> logicalRejection,
    Optional<String> physicalRejection) {
  public boolean isAdmissible() {
    return logicalRejection.isEmpty() && physicalRejection.isEmpty();
  }
}
