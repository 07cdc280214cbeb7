package io.asap.cli;

import static java.util.stream.Collectors.joining;

import io.asap.milp.ModelReport;
import java.io.PrintWriter;
import java.util.Map;

/** The selection problem's components, with their variables and rows. */
record MilpReport(ModelReport model) implements Report {
  @Override
  public void print(PrintWriter out) {
    out.print(model);
    model
        .selection()
        .producers()
        .forEach(
            (option, producers) ->
                out.println(
                    "selected P"
                        + option
                        + producers.stream()
                            .map(producer -> " <- P" + producer)
                            .collect(joining())));
  }

  @Override
  public Map<String, Object> json() {
    Map<String, Object> json = JsonOutput.document();
    json.put("stage", "milp");
    json.put("components", model.parts());
    json.put("selection", model.selection());
    return json;
  }
}
