package io.asap.cli;

import com.google.common.collect.Range;
import io.asap.engine.Engine;
import io.asap.engine.Verification;
import io.asap.plan.Plan;
import io.asap.plan.Planning;
import io.asap.workload.InputException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code asap verify}. */
@Command(
    name = "verify",
    sortOptions = false,
    description = "Run the plan and the baseline, and compare their answers, time and memory.",
    footer = {
      "  asap verify examples/quickstart.yaml",
      "  asap verify examples/quickstart.yaml --from 2025-01-01T02:00:00Z",
      "  asap verify out --against http://localhost:9090"
    })
final class VerifyCommand extends ReplayCommand {
  @Option(
      names = "--against",
      paramLabel = "URL",
      description =
          "Check the folder that 'asap export' wrote on this Prometheus or JDBC database, which is only read.")
  @Nullable String against;

  @Override
  public int run(PrintWriter out, PrintWriter err) {
    if (against == null) {
      return super.run(out, err);
    } else if (files.size() != 1 || !Files.isDirectory(files.get(0))) {
      throw new InputException("--against checks one folder: give the --output of 'asap export'");
    }
    return ExportTarget.at(against).verify(this, files.get(0), against, out, err);
  }

  @Override
  int replay(Engine engine, Range<Long> period, PrintWriter out, PrintWriter err) {
    Planning planning = engine.planner().explore(engine.workload());
    Plan plan = planning.select();
    new PlanSummary(engine, plan, planning.baseline()).print(out);
    out.flush();
    progress().begin("verifying");
    Verification verification = engine.verify(plan, period, progress()::reach);
    out.println();
    VerificationText.print(verification, out);
    out.flush();
    List<String> failed =
        verification.checks().stream()
            .filter(check -> !check.passed())
            .map(check -> check.query().name())
            .toList();
    if (!failed.isEmpty()) {
      err.println("asap: verification failed for " + String.join(", ", failed));
    }
    return failed.isEmpty() ? Main.DONE : Main.FAILED;
  }
}
