package io.asap.page;

import com.google.common.base.CharMatcher;
import com.google.common.escape.Escaper;
import com.google.common.escape.Escapers;
import io.asap.page.PlanGraph.Box;
import io.asap.page.PlanGraph.Role;
import io.asap.plan.Plan;
import java.io.PrintWriter;
import java.util.List;

/** Writes the graph of a plan in Graphviz's DOT. */
public final class PlanDot {
  private static final int MOST_LETTERS = 60;

  /** Graphviz reads both backslash sequences and HTML entities in a quoted label. */
  private static final Escaper LABEL =
      Escapers.builder()
          .addEscape('\\', "\\\\")
          .addEscape('"', "\\\"")
          .addEscape('&', "&amp;")
          .build();

  private PlanDot() {}

  /** Writes a digraph in which {@code n7} is the plan's node 7, and {@code q0} its first query. */
  public static void print(Plan plan, PrintWriter out) {
    List<Box> boxes = new PlanGraph(plan).boxes();
    int nodes = plan.nodes().size();
    out.println("digraph plan {");
    out.println("  graph [fontname=sans, labeljust=l, style=filled, color=white];");
    out.println("  node [fontname=sans, fontsize=11, shape=box, style=filled, fillcolor=white];");
    for (boolean ingestion : List.of(true, false)) {
      out.println(
          ingestion
              ? "  subgraph cluster_ingestion {\n    label=\"Ingestion time\"; fillcolor=\"#e9f5ee\";"
              : "  subgraph cluster_query {\n    label=\"Query time\"; fillcolor=\"#f3f5fa\";");
      for (int id = 0; id < boxes.size(); id++) {
        if ((boxes.get(id).role() == Role.INGESTION) == ingestion) {
          out.println("    " + name(id, nodes) + " [" + attributes(id, boxes.get(id)) + "];");
        }
      }
      out.println("  }");
    }
    for (int id = 0; id < boxes.size(); id++) {
      for (int input : boxes.get(id).inputs()) {
        out.println("  " + name(input, nodes) + " -> " + name(id, nodes) + ";");
      }
    }
    out.println("}");
  }

  private static String name(int box, int nodes) {
    return box < nodes ? "n" + box : "q" + (box - nodes);
  }

  private static String attributes(int id, Box box) {
    String lines =
        text(box.caption().title())
            + "\\n"
            + text(box.caption().whole() ? box.caption().detail() : brief(box.caption().detail()));
    if (box.role() == Role.QUERY) {
      return "label=\"" + lines + "\", fillcolor=\"#263248\", fontcolor=white";
    }
    return "label=\"#"
        + id
        + " "
        + lines
        + (box.served() > 1 ? "\\nshared by " + box.served() + " queries\", peripheries=2" : "\"")
        + (box.kept() ? ", fillcolor=\"#fff1c9\"" : "");
  }

  private static String brief(String text) {
    return text.codePointCount(0, text.length()) <= MOST_LETTERS
        ? text
        : text.substring(0, text.offsetByCodePoints(0, MOST_LETTERS)) + "…";
  }

  private static String text(String text) {
    return LABEL.escape(CharMatcher.javaIsoControl().replaceFrom(text, ' '));
  }
}
