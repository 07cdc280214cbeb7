package io.asap.cli;

import io.asap.engine.Evaluation;
import io.asap.format.RowFormat;
import io.asap.runtime.Membership;
import io.asap.workload.Query;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** Writes the answers of queries. */
final class Answers {
  private Answers() {}

  static String title(Evaluation evaluation) {
    return evaluation.query().name() + " at " + Instant.ofEpochMilli(evaluation.time());
  }

  static List<String> columns(Query query) {
    return query.rel().getRowType().getFieldNames();
  }

  /** Returns whether a top-k is certified, or nothing if no sketch chose the rows. */
  static Optional<Boolean> certified(Evaluation evaluation) {
    return evaluation.membership() == Membership.EXACT
        ? Optional.empty()
        : Optional.of(evaluation.membership() == Membership.CERTIFIED);
  }

  static void printTable(Evaluation evaluation, PrintWriter out) {
    out.println(
        title(evaluation)
            + (evaluation.rows().isEmpty() ? ": " + evaluation.error().orElse("no rows") : ""));
    if (!evaluation.rows().isEmpty()) {
      Columns table = new Columns().add(columns(evaluation.query()));
      rows(evaluation)
          .forEach(
              row ->
                  table.add(
                      row.values().stream()
                          .map(value -> text(value, "NULL").replace("\n", "\\n"))
                          .toList()));
      table.print(out);
    }
    certified(evaluation)
        .map(
            yes ->
                yes
                    ? "certified"
                    : "not certified; an item that is left out may weigh as much as one that is shown")
        .ifPresent(verdict -> out.println("  top-k: " + verdict));
    evaluation.warnings().forEach(warning -> out.println("  warning: " + warning));
  }

  static Map<String, Object> json(Evaluation evaluation) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("query", evaluation.query().name());
    json.put("time", Instant.ofEpochMilli(evaluation.time()).toString());
    json.put("rows", rows(evaluation));
    certified(evaluation).ifPresent(yes -> json.put("certified", yes));
    json.put("warnings", evaluation.warnings());
    evaluation.error().ifPresent(error -> json.put("error", error));
    return json;
  }

  /** Returns each row by column name, with times and numbers that JSON lacks as text. */
  static List<Map<String, @Nullable Object>> rows(Evaluation evaluation) {
    RelDataType type = evaluation.query().rel().getRowType();
    return evaluation.rows().stream().map(row -> RowFormat.named(row, type)).toList();
  }

  static String text(@Nullable Object value, String ifNull) {
    if (value instanceof Double number && Math.abs(number) >= 1e-6 && Math.abs(number) < 1e21) {
      return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    } else if (value instanceof Double number && number == 0) {
      return "0";
    }
    return value instanceof BigDecimal decimal
        ? decimal.toPlainString()
        : Objects.toString(value, ifNull);
  }
}
