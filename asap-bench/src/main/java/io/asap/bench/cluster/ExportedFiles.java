package io.asap.bench.cluster;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.Lists;
import io.asap.bench.promql.ServerProcess;
import io.asap.cli.Main;
import io.asap.input.FilePatterns;
import io.asap.input.Yaml;
import io.asap.input.YamlValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A fleet's rule files and dashboards, as they are or as one export wrote them.
 *
 * @param copies by their files' names
 * @param added the rules of the export's own file, in its order
 */
record ExportedFiles(Fleet fleet, double allowedError, Map<Path, Path> copies, List<Added> added) {
  /** A ruler's ticks lie on no step of a graph. */
  private static final long TICK_LEAD_MILLIS = 2;

  private static final Path RULES = Path.of("asap.rules.yaml");

  record Added(String metric, String query, long intervalMillis) {}

  static ExportedFiles originals(Fleet fleet) {
    return new ExportedFiles(fleet, 0, Map.of(), List.of());
  }

  /** The export is told the values that all open dashboards have, as if they were saved so. */
  static ExportedFiles export(Fleet fleet, ServerProcess server, Path folder, double allowedError)
      throws IOException {
    List<String> command =
        Lists.newArrayList(
            "export",
            "--to=prometheus",
            "--output=" + folder,
            "--statistics-from=" + server.url(),
            "--every=30s",
            "--var=__scrape_interval=30s");
    if (allowedError > 0) {
      command.add("--measured-error=" + allowedError);
    }
    fleet.rules().forEach(file -> command.add(file.toString()));
    fleet.dashboards().forEach(dashboard -> command.add(dashboard.file().toString()));
    for (Map.Entry<String, String> value : fleet.dashboards().get(0).chosen().entrySet()) {
      if (!value.getValue().equals(".*")
          && fleet.dashboards().stream().allMatch(it -> it.chosen().entrySet().contains(value))) {
        command.add("--var=" + value.getKey() + "=" + value.getValue());
      }
    }
    checkState(Main.run(command, System.err, System.err) == 0, "the export failed");
    Map<Path, Path> copies = new HashMap<>();
    for (Path file : FilePatterns.filesOf(folder)) {
      // All exports record in one server, so each gets metrics of its own.
      Files.writeString(
          file, Files.readString(file).replace("asap:", "asap:" + folder.getFileName() + ":"));
      copies.put(file.getFileName(), file);
    }
    List<Added> added = new ArrayList<>();
    Path rules = folder.resolve(RULES);
    for (YamlValue group :
        Yaml.parse(rules, Files.readString(rules)).get(0).child("groups").items()) {
      for (YamlValue rule : group.child("rules").items()) {
        if (rule.get("record").isPresent()) {
          added.add(
              new Added(
                  rule.require("record").text(),
                  rule.require("expr").text(),
                  group.require("interval").millis()));
        }
      }
    }
    return new ExportedFiles(fleet, allowedError, copies, added);
  }

  String title() {
    if (copies.isEmpty()) {
      return "Originals";
    }
    return allowedError == 0 ? "Exported" : "`--measured-error " + allowedError + "`";
  }

  /** Returns the fleet's rule files, or their copies. */
  List<Path> ruleFiles() {
    return Lists.transform(fleet.rules(), this::copyOf);
  }

  /** Returns the line of Prometheus's configuration that loads those, and the export's own. */
  String configuration() {
    List<Path> all = new ArrayList<>(ruleFiles());
    if (!added.isEmpty()) {
      all.add(copyOf(RULES));
    }
    return all.stream()
        .map(file -> TextNode.valueOf(file.toAbsolutePath().toString()).toString())
        .collect(joining(", ", "rule_files: [", "]\n"));
  }

  /** Returns those of the fleet's own rules whose metrics a copy reads, and no original. */
  List<Ruler.Rule> newlyRead() throws IOException {
    List<Ruler.Rule> originals = new Ruler(fleet.rules()).rules();
    List<Ruler.Rule> copied = new Ruler(ruleFiles()).rules();
    return originals.stream()
        .filter(rule -> originals.stream().noneMatch(it -> it.query().contains(rule.name())))
        .filter(rule -> copied.stream().anyMatch(it -> it.query().contains(rule.name())))
        .toList();
  }

  /** Returns the requests of a refresh of some of the fleet's dashboards. */
  List<ClusterQuery> requests(List<Dashboard> dashboards, long now, long historyMillis)
      throws IOException {
    List<ClusterQuery> requests = new ArrayList<>();
    for (Dashboard original : dashboards) {
      requests.addAll(
          new Dashboard(copyOf(original.file()), original.chosen()).requests(now, historyMillis));
    }
    return requests;
  }

  /** Records the added rules at their ticks after one time and through another. */
  void record(RuleRecorder recorder, long after, long through) throws IOException {
    for (Added rule : added) {
      long first = (after / rule.intervalMillis + 1) * rule.intervalMillis;
      if (first <= through) {
        recorder.record(
            rule.metric,
            rule.query,
            first - TICK_LEAD_MILLIS,
            through - TICK_LEAD_MILLIS,
            rule.intervalMillis);
      }
    }
  }

  private Path copyOf(Path file) {
    return copies.getOrDefault(file.getFileName(), file);
  }
}
