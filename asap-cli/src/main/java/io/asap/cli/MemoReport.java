package io.asap.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Multimaps;
import io.asap.accuracy.Guarantee;
import io.asap.memo.Candidate;
import io.asap.memo.Edge;
import io.asap.memo.Group;
import io.asap.memo.Memo;
import io.asap.memo.Pruned;
import io.asap.rel.Operators;
import io.asap.rel.SummaryEstimate;
import io.asap.workload.Query;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The memo group by group: its candidates, what was pruned, and the edges into each input. */
record MemoReport(Memo memo, View view) implements Report {
  /** Which candidates are shown, and whether with their edges. */
  enum View {
    MEMO,
    EDGES,
    PHYSICAL
  }

  @Override
  public void print(PrintWriter out) {
    out.printf(
        "%d groups, %d logical and %d physical candidates%n",
        memo.groups().size(), memo.logical().size(), memo.physical().size());
    for (Group group : memo.groups()) {
      out.println();
      out.println(
          group
              + ": "
              + group.kind()
              + " "
              + group.rowType().getFieldNames()
              + " for "
              + Figures.names(queries(group)));
      group.coverage().ifPresent(coverage -> out.println("  covers " + coverage));
      for (Candidate candidate : candidates(group)) {
        out.println(
            "  "
                + name(candidate)
                + " "
                + candidate
                + (candidate.inputs().isEmpty()
                    ? ""
                    : " <- " + Joiner.on(", ").join(candidate.inputs()))
                + bounds(candidate).stream().map(bound -> "; " + bound).collect(joining()));
        for (int input = 0; view != View.MEMO && input < candidate.inputs().size(); input++) {
          printEdges(input, memo.edges().into(candidate, input), out);
        }
      }
      for (Pruned pruned : pruned(group)) {
        out.println(
            "  pruned %s as %s: %s"
                .formatted(Operators.describe(pruned.rel()), pruned.variant(), pruned.reason()));
      }
    }
  }

  private void printEdges(int input, List<Edge> edges, PrintWriter out) {
    Multimaps.index(edges, MemoReport::rejection)
        .asMap()
        .forEach(
            (rejection, alike) -> {
              String producers =
                  alike.stream().map(edge -> name(edge.producer())).collect(joining(" "));
              out.println(
                  "      input "
                      + input
                      + rejection
                          .map(why -> " rejects " + producers + ": " + why)
                          .orElse(" admits " + producers));
            });
  }

  @Override
  public Map<String, Object> json() {
    Map<String, Object> json = JsonOutput.document();
    json.put("stage", view.name().toLowerCase(Locale.ROOT));
    json.put("groups", memo.groups().stream().map(this::json).iterator());
    if (view != View.MEMO) {
      Stream<Edge> edges = view == View.EDGES ? memo.edges().logical() : memo.edges().physical();
      json.put("edges", edges.map(MemoReport::json).iterator());
    }
    return json;
  }

  private Map<String, Object> json(Group group) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("id", group.id());
    json.put("kind", group.kind());
    json.put("columns", group.rowType().getFieldNames());
    group.coverage().ifPresent(coverage -> json.put("coverage", coverage.toString()));
    json.put("queries", queries(group));
    json.put("candidates", candidates(group).stream().map(MemoReport::json).toList());
    json.put(
        "pruned",
        pruned(group).stream()
            .map(
                pruned ->
                    ImmutableMap.of(
                        "description",
                        Operators.describe(pruned.rel()),
                        "variant",
                        pruned.variant(),
                        "reason",
                        pruned.reason()))
            .toList());
    return json;
  }

  private static Map<String, Object> json(Candidate candidate) {
    Map<String, Object> json = OperatorJson.of(candidate.id(), candidate.rel());
    json.put("input_groups", candidate.inputs().stream().map(Group::id).toList());
    json.put("bounds", bounds(candidate).stream().map(JsonOutput::of).toList());
    json.put("rules", candidate.rules());
    return json;
  }

  private static Map<String, Object> json(Edge edge) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("producer", edge.producer().id());
    json.put("consumer", edge.consumer().id());
    json.put("input", edge.input());
    json.put("admissible", edge.isAdmissible());
    rejection(edge).ifPresent(reason -> json.put("reason", reason));
    return json;
  }

  private List<Candidate> candidates(Group group) {
    return view == View.PHYSICAL ? group.physical() : group.logical();
  }

  private List<Pruned> pruned(Group group) {
    return group.pruned().stream()
        .filter(pruned -> pruned.isPhysical() == (view == View.PHYSICAL))
        .toList();
  }

  /** Returns what a sketch of the candidate's size promises to the readouts of its group. */
  private static List<Guarantee> bounds(Candidate candidate) {
    return candidate.group().parents().stream()
        .flatMap(parent -> parent.logical().stream())
        .filter(reader -> reader.inputs().contains(candidate.group()))
        .flatMap(
            reader ->
                reader.rel() instanceof SummaryEstimate estimate
                    ? Stream.of(
                        estimate
                            .family()
                            .bound(candidate.traits().parameters(), estimate.statistic()))
                    : Stream.empty())
        .distinct()
        .toList();
  }

  private static Optional<String> rejection(Edge edge) {
    return Stream.concat(edge.logicalRejection().stream(), edge.physicalRejection().stream())
        .reduce((logical, physical) -> logical + "; " + physical);
  }

  private static String name(Candidate candidate) {
    return (candidate.traits().isPhysical() ? "P" : "L") + candidate.id();
  }

  private static List<String> queries(Group group) {
    return group.queries().stream().map(Query::name).toList();
  }
}
