package io.asap.cli;

import io.asap.engine.Engine;
import io.asap.page.PlanData;
import io.asap.page.PlanDot;
import io.asap.page.PlanPage;
import io.asap.plan.Plan;
import io.asap.plan.Planning;
import io.asap.selection.InfeasibleException;
import io.asap.workload.InputException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.ForkJoinTask;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code asap plan}. */
@Command(
    name = "plan",
    sortOptions = false,
    description = "Predict what a plan saves, and show what it keeps and what it refuses.",
    footer = {
      "  asap plan examples/shop/shop.yaml",
      "  asap plan examples/shop/shop.yaml --full",
      "  asap plan examples/shop/shop.yaml --format html > plan.html",
      "  asap plan rules/ dashboards/ --accuracy relative=0.01"
    })
final class PlanCommand extends WorkloadCommand {
  enum Format {
    TEXT,
    JSON,
    DOT,
    HTML
  }

  enum Stage {
    MEMO,
    EDGES,
    PHYSICAL,
    MILP
  }

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "text (the default), json, dot (for Graphviz) or html (one page).")
  Format format = Format.TEXT;

  @Option(names = "--full", description = "Also list every query, with its operators.")
  boolean full;

  @Option(
      names = "--stage",
      paramLabel = "STAGE",
      description =
          "Show memo, edges, physical or milp instead, with all that was pruned or rejected and why.")
  @Nullable Stage stage;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description =
          "Show what serving the files would keep, fill and drop in this folder. It changes nothing.")
  @Nullable Path dataFolder;

  @Override
  boolean plansForFolder() {
    return dataFolder != null;
  }

  /** The report has a place for refusals, and warnings must not push it off the screen. */
  @Override
  int refusalsWarnedOf() {
    return 3;
  }

  @Override
  public int run(PrintWriter out, PrintWriter err) {
    if (stage != null && (format == Format.DOT || format == Format.HTML)) {
      throw new InputException(
          "--stage has no picture; leave it out, or use --format text or json");
    }
    if (dataFolder != null) {
      if (stage != null || format == Format.DOT || format == Format.HTML) {
        throw new InputException(
            "--data-dir shows no stage and no picture; use --format text or json");
      }
      Report change = ChangeReport.of(dataFolder, promql -> load(err, promql, true));
      if (format == Format.JSON) {
        JsonOutput.printIndented(change.json(), out);
      } else {
        change.print(InertWriter.over(out, false));
      }
      return Main.DONE;
    }
    Engine engine = load(err);
    if (engine.statuses().isEmpty()) {
      warn(err, "the files hold no query; add one under 'queries'");
    }
    Planning planning = engine.planner().explore(engine.workload());
    try {
      switch (format) {
        case TEXT -> report(engine, planning).print(InertWriter.over(out, false));
        case JSON -> JsonOutput.printIndented(report(engine, planning).json(), out);
        case DOT -> PlanDot.print(planning.select(), out);
        case HTML -> out.print(PlanPage.of(PlanData.of(engine, planning)));
      }
    } catch (InfeasibleException e) {
      throw planning.explained(e);
    }
    return Main.DONE;
  }

  private Report report(Engine engine, Planning planning) {
    if (stage == null) {
      solveBesideBaseline(planning);
      Plan plan = planning.select();
      return new PlanReport(
          engine,
          plan,
          planning.baseline(),
          new EvidenceReport(plan, planning.unlocks(plan)),
          full);
    }
    return switch (stage) {
      case MEMO -> new MemoReport(planning.memo(), MemoReport.View.MEMO);
      case EDGES -> new MemoReport(planning.memo(), MemoReport.View.EDGES);
      case PHYSICAL -> new MemoReport(planning.memo(), MemoReport.View.PHYSICAL);
      case MILP -> MilpReport.of(planning.problem());
    };
  }

  /**
   * The selector reads only the problem's numbers, so another core can use the prices meanwhile.
   */
  private static void solveBesideBaseline(Planning planning) {
    planning.problem();
    ForkJoinTask<?> baseline = ForkJoinTask.adapt(planning::baseline).fork();
    try {
      planning.selection();
    } finally {
      baseline.quietlyJoin();
    }
  }
}
