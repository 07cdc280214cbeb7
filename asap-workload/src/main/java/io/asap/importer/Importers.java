package io.asap.importer;

import com.google.common.collect.ListMultimap;
import io.asap.load.Importer;
import java.util.List;

/** The importers of this package. */
public final class Importers {
  private Importers() {}

  /** Returns one importer for each kind of file. {@code variables} override a dashboard's own. */
  public static List<Importer> all(ListMultimap<String, String> variables) {
    // A log is many JSON values, which the others would reject as YAML.
    return List.of(
        new QueryLogImporter(),
        new GrafanaAlertImporter(),
        new RuleImporter(),
        new DashboardImporter(variables));
  }
}
