package io.asap.load;

import io.asap.input.YamlValue;
import java.nio.file.Path;
import java.util.function.UnaryOperator;

/** Where a query stands in a user's file, so that an export can write another there. */
public sealed interface QuerySite {
  /** The {@code expr} of a rule in a group of Prometheus's. */
  record InRule(Path file, YamlValue expression, YamlValue group) implements QuerySite {}

  /**
   * A query that somebody looks at.
   *
   * @param fill puts the default view's values in the place of the variables in any query of its
   *     language
   * @param isExtended whether Grafana may add labels to it, for ad hoc filters or a group-by
   */
  record InPanel(Path file, YamlValue expression, UnaryOperator<String> fill, boolean isExtended)
      implements QuerySite {}

  /** Entries of a query log, which say how often it is asked but not by whom. */
  record InLog() implements QuerySite {}
}
