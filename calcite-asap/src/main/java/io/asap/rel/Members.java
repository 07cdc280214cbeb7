package io.asap.rel;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.Optional;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.DelegatingMetadataRel;
import org.jspecify.annotations.Nullable;

/**
 * Looks into an input that stands for other operators: a Volcano group, a {@code HepPlanner}'s
 * vertex, or a scan of a kept state. Any other operator is its own only member.
 */
public final class Members {
  /** How a planner, through its {@code Context}, says which members define its groups. */
  public interface Definitions {
    RelNode of(RelSubset group);

    /** Orders members in a way that does not depend on the order in which they arrived. */
    Comparator<RelNode> order();
  }

  private Members() {}

  /** Returns the operator from which a group's properties are derived. */
  public static RelNode definition(RelNode rel) {
    if (rel instanceof RelSubset group) {
      Definitions definitions = definitions(group);
      return definitions == null ? requireNonNull(group.getOriginal()) : definitions.of(group);
    }
    return rel instanceof DelegatingMetadataRel stand ? stand.getMetadataDelegateRel() : rel;
  }

  /** Returns the member of a class, or of several the one that is nearest to the definition. */
  public static <R extends RelNode> Optional<R> find(RelNode rel, Class<R> type) {
    RelNode definition = definition(rel);
    if (type.isInstance(definition)) {
      return Optional.of(type.cast(definition));
    } else if (rel instanceof RelSubset group) {
      Definitions definitions = definitions(group);
      return group.getRelList().stream()
          .filter(type::isInstance)
          .map(type::cast)
          .min(definitions == null ? Comparator.comparing(RelNode::getId) : definitions.order());
    }
    return Optional.empty();
  }

  private static @Nullable Definitions definitions(RelSubset group) {
    return group.getCluster().getPlanner().getContext().unwrap(Definitions.class);
  }
}
