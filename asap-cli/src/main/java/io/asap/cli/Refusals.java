package io.asap.cli;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimaps;
import io.asap.engine.QueryStatus;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.List;

/** The queries that are not planned. Generated rules fail by the dozen, so they go by cause. */
record Refusals(List<QueryStatus> statuses) {
  private static final int CAUSES_SHOWN = 3;
  private static final int REASON_WIDTH = 220;

  /** Returns the queries that have an outcome, by cause, and the commonest cause first. */
  List<List<QueryStatus>> byCause(QueryStatus.Outcome outcome) {
    return Multimaps.asMap(
            Multimaps.index(
                Iterables.filter(statuses, status -> status.outcome() == outcome), Refusals::cause))
        .values()
        .stream()
        .sorted(Comparator.comparingInt(alike -> -alike.size()))
        .toList();
  }

  /** Returns a reason without the words that only say where it applies. */
  private static String cause(QueryStatus status) {
    return status
        .reason()
        .replaceFirst("^line \\d+, column \\d+: ", "")
        .replace("query " + status.name() + " ", "");
  }

  void print(PrintWriter out) {
    print(QueryStatus.Outcome.REFUSED, "Refused", out);
    print(QueryStatus.Outcome.SKIPPED, "Skipped", out);
  }

  private void print(QueryStatus.Outcome outcome, String title, PrintWriter out) {
    List<List<QueryStatus>> causes = byCause(outcome);
    if (causes.isEmpty()) {
      return;
    }
    out.println();
    out.println(title);
    for (List<QueryStatus> alike : Iterables.limit(causes, CAUSES_SHOWN)) {
      String names = Figures.names(alike.stream().map(QueryStatus::name).toList(), 40);
      String reason = Ascii.truncate(Figures.oneLine(cause(alike.get(0))), REASON_WIDTH, "…");
      out.println("  " + Figures.wrapped(names + ": " + reason, "    "));
    }
    if (causes.size() > CAUSES_SHOWN) {
      out.printf(
          "  and %d more for other reasons%n",
          causes.stream().skip(CAUSES_SHOWN).mapToInt(List::size).sum());
    }
  }
}
