package io.asap.cli;

import io.asap.export.ExportFolder;
import io.asap.export.sql.SqlEngine;
import io.asap.workload.InputException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** An engine that {@code asap export} writes for, and that {@code asap verify} checks on. */
interface ExportTarget {
  private static List<ExportTarget> all() {
    return List.of(
        new PrometheusTarget(),
        new DatabaseTarget(SqlEngine.POSTGRESQL),
        new DatabaseTarget(SqlEngine.DUCKDB));
  }

  /** Returns the value of {@code --to} that chooses it. */
  String name();

  /** Returns how the URLs of its servers begin, such as {@code jdbc:postgresql:}. */
  List<String> schemes();

  /** Plans the command's files, fills the folder, prints a report and returns the exit status. */
  int export(ExportCommand command, ExportFolder folder, PrintWriter out, PrintWriter err);

  /** Checks an export on a server, prints a report and returns the exit status. */
  int verify(VerifyCommand command, Path folder, String url, PrintWriter out, PrintWriter err);

  static ExportTarget named(String name) {
    List<String> names = all().stream().map(ExportTarget::name).toList();
    return all().stream()
        .filter(target -> target.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new InputException(
                    "--to: there is no target '" + name + "'; use " + String.join(" or ", names)));
  }

  /** Returns the engine at a URL. The message leaves the URL out, as it may hold a password. */
  static ExportTarget at(String url) {
    List<String> schemes = all().stream().flatMap(target -> target.schemes().stream()).toList();
    return find(url)
        .orElseThrow(
            () ->
                new InputException(
                    "--against: the URL must begin with " + String.join(" or ", schemes)));
  }

  /** Returns the engine at a URL, if there is an export for it. */
  static Optional<ExportTarget> find(String url) {
    return all().stream()
        .filter(
            target ->
                target.schemes().stream()
                    .anyMatch(s -> url.regionMatches(true, 0, s, 0, s.length())))
        .findFirst();
  }
}
