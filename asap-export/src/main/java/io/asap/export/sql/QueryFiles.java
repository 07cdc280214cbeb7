package io.asap.export.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import io.asap.accuracy.Guarantee;
import io.asap.export.FileCopies;
import io.asap.load.DeclaredQuery;
import io.asap.load.QuerySite;
import io.asap.plan.PlannedQuery;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** An export's file for each query, and its copies of dashboards. */
final class QueryFiles {
  private static final int LONGEST_NAME = 60;

  private final Map<String, String> files = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<SqlManifest.Promised> promises = new ArrayList<>();
  private final FileCopies dashboards;

  QueryFiles(List<DeclaredQuery> declared) {
    List<Path> inputs =
        declared.stream()
            .flatMap(
                query ->
                    query.provenance().site() instanceof QuerySite.InPanel site
                        ? Stream.of(site.file())
                        : Stream.empty())
            .toList();
    dashboards = new FileCopies(inputs);
    inputs.forEach(dashboards::keep);
  }

  void addOriginal(String name, String text, String reason) {
    add(name, "Left alone: " + reason + ".", text);
  }

  void addRewritten(ExportedStatement statement, String text, PlannedQuery planned) {
    Guarantee guarantee = planned.guarantee();
    String promise =
        guarantee.isExact()
            ? "It equals the original."
            : "Its estimates are within %s%% of the truth."
                .formatted(Guarantee.brief(100 * guarantee.error()));
    String name = planned.query().name();
    String file =
        add(
            name,
            "Reads the roll-ups of create.sql, in a session in UTC. " + promise,
            statement.usualView(text));
    statement.site().ifPresent(site -> dashboards.replace(site.file(), site.expression(), text));
    promises.add(
        new SqlManifest.Promised(
            name,
            file,
            statement.reference(),
            planned.columns().stream().map(Guarantee::error).toList(),
            guarantee.failureProbability()));
  }

  /** A statement may end in a comment, which would swallow its semicolon. */
  private String add(String name, String remark, String text) {
    String path =
        Splitter.on('/')
            .splitToStream(name)
            .map(part -> part.replaceAll("[^\\p{L}\\p{M}\\p{N}._-]|^\\.|^$", "_"))
            .map(
                part ->
                    part.codePoints()
                        .limit(LONGEST_NAME)
                        .mapToObj(Character::toString)
                        .collect(joining()))
            .collect(joining("/", "queries/", ""));
    String file = path + ".sql";
    for (int copy = 2; files.containsKey(file); copy++) {
      file = path + "-" + copy + ".sql";
    }
    String body = text.strip().replaceFirst(";$", "");
    String end = body.substring(body.lastIndexOf('\n') + 1).contains("--") ? "\n;\n" : ";\n";
    files.put(file, SqlText.comment(remark) + "\n" + body + end);
    return file;
  }

  Map<String, String> texts() {
    Map<String, String> all = new TreeMap<>(dashboards.texts());
    all.putAll(files);
    return all;
  }

  List<SqlManifest.Promised> promises() {
    return promises;
  }
}
