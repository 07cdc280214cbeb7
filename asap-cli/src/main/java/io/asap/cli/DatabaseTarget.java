package io.asap.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Multimaps;
import io.asap.accuracy.Guarantee;
import io.asap.database.Database;
import io.asap.database.Databases;
import io.asap.engine.Engine;
import io.asap.export.ExportFolder;
import io.asap.export.sql.SqlEngine;
import io.asap.export.sql.SqlExport;
import io.asap.export.sql.SqlVerifier;
import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** Roll-up tables for the user's own database, and the reports on them. */
record DatabaseTarget(SqlEngine engine) implements ExportTarget {
  private static final int NAMES_WIDTH = 70;

  @Override
  public String name() {
    return engine.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public List<String> schemes() {
    return List.of("jdbc:" + name() + ":");
  }

  @Override
  public int export(ExportCommand command, ExportFolder folder, PrintWriter out, PrintWriter err) {
    if (command.measuredError != null) {
      throw new InputException(
          "--measured-error is for Prometheus; give a query's target with --accuracy");
    }
    Engine loaded = command.load(err);
    SqlExport.SqlFiles result;
    try (Databases databases = loaded.data().databases()) {
      result =
          SqlExport.run(
              engine,
              Engine.declared(command.files, command.defaults()).queries(),
              loaded.schema(),
              databases,
              loaded.workload(),
              loaded.statistics(),
              folder);
    } catch (SQLException e) {
      throw new InputException("the database cannot be reached: " + e.getMessage(), e);
    }
    if (result.rewritten() + result.leftAlone().size() == 0) {
      throw new InputException("the files hold no SQL to rewrite; give statements or dashboards");
    }
    folder.write(result.files());
    printTables(result, out);
    printLeftAlone(result, out);
    printSteps(result, folder.path(), out);
    return Main.DONE;
  }

  private static void printTables(SqlExport.SqlFiles result, PrintWriter out) {
    if (result.tables().isEmpty()) {
      return;
    }
    out.printf(
        "%s for %s. Predicted cost, with their upkeep: %s instead of %s, which is %s.%n%n",
        Figures.count(result.tables().size(), "roll-up", "roll-ups"),
        Figures.count(result.rewritten(), "query", "queries"),
        Figures.cores(result.after()),
        Figures.cores(result.before()),
        Figures.saving(result.after(), result.before()));
    Columns lines = new Columns().add("Roll-up", "Predicted rows", "Size", "Serves");
    for (SqlExport.KeptTable table : result.tables()) {
      lines.add(
          table.name(),
          String.format(Locale.ROOT, "%,d", Math.round(table.rows())),
          Figures.bytes(table.bytes()),
          Figures.names(table.queries(), NAMES_WIDTH));
    }
    lines.print(out);
    out.println();
    for (SqlExport.Burden base : result.burdens()) {
      out.println(
          base.settlesMillis() == null
              ? "Writers of %s: each statement also logs its windows in %s, for a predicted %s."
                  .formatted(
                      base.table(),
                      Figures.count(base.logs(), "table", "tables"),
                      Figures.cores(base.cores()))
              : "Writers of %s pay nothing. A change of a row older than %s is missed."
                  .formatted(base.table(), Durations.format(base.settlesMillis())));
      if (!base.index().isEmpty()) {
        out.printf(
            "%s needs an index on %s, which create.sql builds.%n", base.table(), base.index());
      }
    }
    out.println();
  }

  private static void printLeftAlone(SqlExport.SqlFiles result, PrintWriter out) {
    if (result.leftAlone().isEmpty()) {
      return;
    }
    out.println("Best left alone");
    Multimaps.asMap(
            Multimaps.index(
                result.leftAlone().keySet(), name -> requireNonNull(result.leftAlone().get(name))))
        .forEach((reason, names) -> out.println("  " + Figures.names(names) + ": " + reason));
    out.println();
  }

  private void printSteps(SqlExport.SqlFiles result, Path folder, PrintWriter out) {
    if (result.tables().isEmpty()) {
      out.println("No query is rewritten, so there is nothing to deploy.");
      return;
    }
    boolean isPostgres = engine == SqlEngine.POSTGRESQL;
    out.printf(
        "1. Review %s, and run it with %s.%n",
        folder.resolve("create.sql"), isPostgres ? "psql as the tables' owner" : "duckdb");
    out.printf(
        "2. Run %s every minute, from cron%s.%n",
        folder.resolve("refresh.sql"),
        isPostgres ? "; or give pg_cron 'SELECT asap_rollup.refresh()'" : " or after each load");
    out.printf("3. Check it with 'asap verify DIR --against %s...'.%n", schemes().get(0));
    out.printf(
        "4. Use the queries in %s, and the dashboards' copies, in sessions whose time zone is UTC.%n",
        folder.resolve("queries"));
  }

  @Override
  public int verify(
      VerifyCommand command, Path folder, String url, PrintWriter out, PrintWriter err) {
    command.progress().begin("asking the database");
    List<SqlVerifier.Comparison> found;
    try (Connection database =
        new Database(engine.product(), url, null, command.credentials.password(), null, "--against")
            .connect()) {
      found = SqlVerifier.verify(engine, folder, database);
    } catch (SQLException e) {
      throw new InputException("--against: " + e.getMessage(), e);
    }
    Columns lines = new Columns().add("Query", "Rows", "Original", "Rewritten", "Result");
    for (SqlVerifier.Comparison query : found) {
      String kept =
          query.error() <= 1e-9
              ? "equal"
              : "off by at most " + Guarantee.brief(100 * query.error()) + "%";
      lines.add(
          query.name(),
          query.rows(),
          Figures.seconds(query.original()),
          Figures.seconds(query.rewritten()),
          query.fault().isEmpty() ? kept : "FAILED: " + query.fault());
    }
    lines.print(out);
    List<String> failed =
        found.stream()
            .filter(it -> !it.fault().isEmpty())
            .map(SqlVerifier.Comparison::name)
            .toList();
    if (!failed.isEmpty()) {
      out.flush();
      err.println("asap: verification failed for " + Figures.names(failed));
      return Main.FAILED;
    } else if (found.stream().allMatch(it -> it.rows() == 0)) {
      out.flush();
      err.println("asap: nothing was compared, since no rewritten query has rows");
      return Main.FAILED;
    }
    out.println(
        "Every rewritten query keeps its promise, so the roll-ups are whole over the ranges asked.");
    return Main.DONE;
  }
}
