package io.asap.cli;

import com.google.common.base.Strings;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Lines of cells that are printed in aligned columns. */
final class Columns {
  private final List<List<String>> lines = new ArrayList<>();

  Columns add(Object... cells) {
    return add(Arrays.stream(cells).map(String::valueOf).toList());
  }

  Columns add(List<String> cells) {
    lines.add(cells);
    return this;
  }

  void print(PrintWriter out) {
    int[] widths = new int[lines.stream().mapToInt(List::size).max().orElse(0)];
    for (List<String> cells : lines) {
      // A last cell may run on, so it widens no column.
      for (int i = 0; i < cells.size() - 1; i++) {
        widths[i] = Math.max(widths[i], cells.get(i).length());
      }
    }
    for (List<String> cells : lines) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < cells.size(); i++) {
        line.append("  ").append(Strings.padEnd(cells.get(i), widths[i], ' '));
      }
      out.println(line.toString().stripTrailing());
    }
  }
}
