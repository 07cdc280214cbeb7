package io.asap.memo;

import org.apache.calcite.rel.RelNode;

/**
 * Something that a rule did not add to a group.
 *
 * @param rel the operator that the rule matched
 * @param variant what the rule would have made of it, such as a size or a timing
 * @param isPhysical whether that would have been a physical candidate
 */
public record Pruned(RelNode rel, String variant, boolean isPhysical, String reason) {}
