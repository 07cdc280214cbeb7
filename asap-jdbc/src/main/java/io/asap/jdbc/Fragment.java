package io.asap.jdbc;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;

/** A subtree of a statement that one engine runs. It reads its input parts as variables. */
sealed interface Fragment
    permits ConstantRow, DatabasePart, PlannedPart, CalcitePart, Insert, StatesOrDatabase {
  /** Returns the rows. Everything that ASAP plans has run by the time this returns. */
  Enumerable<Object[]> rows(DataContext data, Execution execution);

  String explain(DataContext data, Execution execution);

  /** Explains each input under the name by which it is read. */
  static String explain(
      Map<String, ? extends Fragment> inputs, DataContext data, Execution execution) {
    return inputs.entrySet().stream()
        .map(input -> input.getKey() + ":\n" + input.getValue().explain(data, execution).indent(2))
        .collect(joining());
  }
}
