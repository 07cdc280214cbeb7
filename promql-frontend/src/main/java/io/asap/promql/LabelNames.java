package io.asap.promql;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Sets;
import io.asap.series.Labels;
import java.util.Collection;
import java.util.Set;

/** A set of label names: those listed, or all but those. */
record LabelNames(boolean allBut, ImmutableSortedSet<String> listed) {
  static final LabelNames NONE = of(Set.of());
  static final LabelNames ALL = NONE.complement();
  static final LabelNames NAMELESS = ALL.minus(of(Set.of(Labels.NAME)));

  /** The labels that describe a metric. An operation that changes its meaning drops them all. */
  static final LabelNames METADATA = of(Labels.METADATA);

  static final LabelNames WITHOUT_METADATA = ALL.minus(METADATA);

  static LabelNames of(Collection<String> names) {
    return new LabelNames(false, ImmutableSortedSet.copyOf(names));
  }

  LabelNames intersect(LabelNames other) {
    if (allBut && !other.allBut) {
      return other.intersect(this);
    }
    if (allBut) {
      return of(Sets.union(listed, other.listed)).complement();
    }
    return of(Sets.filter(listed, name -> other.listed.contains(name) != other.allBut));
  }

  LabelNames union(LabelNames other) {
    return complement().minus(other).complement();
  }

  LabelNames minus(LabelNames other) {
    return intersect(other.complement());
  }

  boolean isWithin(LabelNames other) {
    return minus(other).equals(NONE);
  }

  private LabelNames complement() {
    return new LabelNames(!allBut, listed);
  }
}
