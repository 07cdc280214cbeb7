package io.asap.sql;

import io.asap.accuracy.Target;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;

/**
 * A query as logical algebra.
 *
 * @param hint the target of its {@code ACCURACY} hint, which overrides any other
 * @param impliedTarget the target that {@code APPROX_COUNT_DISTINCT} asks for when none is stated
 */
public record LoweredSql(RelNode rel, Optional<Target> hint, Optional<Target> impliedTarget) {
  /** Returns the target that the text asks for, if it asks for one. */
  public Optional<Target> target() {
    return hint.or(() -> impliedTarget);
  }
}
