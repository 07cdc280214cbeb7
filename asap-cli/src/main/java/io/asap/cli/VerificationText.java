package io.asap.cli;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Guarantee;
import io.asap.accuracy.Target;
import io.asap.engine.Verification;
import java.io.PrintWriter;
import java.time.Instant;

/** Writes what a verification found. */
final class VerificationText {
  private VerificationText() {}

  static void print(Verification verification, PrintWriter out) {
    out.printf(
        "Checked against the baseline from %s to %s%n",
        Instant.ofEpochMilli(verification.period().lowerEndpoint()),
        Instant.ofEpochMilli(verification.period().upperEndpoint()));
    Columns checks =
        new Columns()
            .add("query", "evaluations", "rows", "target", "observed error", "misses", "result");
    verification.checks().forEach(check -> add(check, checks));
    checks.print(out);
    for (Verification.Check check : verification.checks()) {
      String name = check.query().name();
      if (!check.passed()) {
        out.println("  " + name + " failed first " + check.firstFault().orElseThrow());
      }
      check
          .firstWarning()
          .ifPresent(warning -> out.println("  " + name + " warned first " + warning));
    }

    Verification.Usage plan = verification.plan();
    Verification.Usage baseline = verification.baseline();
    out.println();
    new Columns()
        .add("measured", "plan", "baseline", "")
        .add(
            "CPU time",
            Figures.seconds(plan.cpu()),
            Figures.seconds(baseline.cpu()),
            Figures.saving((double) plan.cpu().toNanos(), (double) baseline.cpu().toNanos()))
        .add(
            "peak memory",
            Figures.bytes((double) plan.peakBytes()),
            Figures.bytes((double) baseline.peakBytes()),
            Figures.saving((double) plan.peakBytes(), (double) baseline.peakBytes()))
        .print(out);
    out.println();
    out.println(
        verification.passed() ? "Passed: every target is met." : "FAILED: a target is missed.");
  }

  private static String inUnitOf(Target target, double error) {
    return target.metric() == ErrorMetric.ABSOLUTE
        ? Guarantee.brief(error)
        : Guarantee.brief(100 * error) + "%";
  }

  private static void add(Verification.Check check, Columns table) {
    Target target = check.query().target();
    boolean equal = check.missingRows() == 0 && check.extraRows() == 0;
    String observed = check.values() == 0 ? "none" : inUnitOf(target, check.worstError());
    table.add(
        check.query().name(),
        check.evaluations(),
        check.rows(),
        target.inWords(),
        equal
            ? observed
            : "%d rows missing, %d extra".formatted(check.missingRows(), check.extraRows()),
        check.values() == 0 ? "" : check.misses() + " of " + check.allowedMisses() + " allowed",
        !check.passed() ? "FAILED" : check.rows() == 0 ? "no rows to compare" : "ok");
  }
}
