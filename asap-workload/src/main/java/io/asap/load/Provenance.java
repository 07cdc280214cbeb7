package io.asap.load;

import com.google.common.collect.ImmutableSet;
import io.asap.workload.InputException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an importer knows of a query besides its text and its settings.
 *
 * @param group the group of a rule; empty for any other query
 * @param objection why it is not planned, if the importer can already tell
 * @param variableLabels the labels whose matchers, or the columns whose conditions, differ from one
 *     asking to the next
 */
public record Provenance(
    String group,
    @Nullable String objection,
    Set<String> variableLabels,
    @Nullable Recording recording,
    @Nullable QuerySite site) {
  public static final Provenance NONE = within("");

  public Provenance {
    variableLabels = ImmutableSet.copyOf(variableLabels);
  }

  public static Provenance within(String group) {
    return new Provenance(group, null, Set.of(), null, null);
  }

  public Provenance refused(InputException fault) {
    return new Provenance(group, fault.getMessage(), variableLabels, recording, site);
  }

  public Provenance varying(Set<String> labels) {
    return new Provenance(group, objection, labels, recording, site);
  }

  public Provenance recording(Recording recording) {
    return new Provenance(group, objection, variableLabels, recording, site);
  }

  public Provenance at(QuerySite site) {
    return new Provenance(group, objection, variableLabels, recording, site);
  }
}
