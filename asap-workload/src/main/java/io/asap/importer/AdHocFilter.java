package io.asap.importer;

import io.asap.input.YamlValue;
import java.util.List;
import java.util.stream.Stream;

/** A filter of an ad hoc variable, which Grafana adds to every selector. */
record AdHocFilter(String label, String operator, String value) {
  static List<AdHocFilter> listedIn(YamlValue variable) {
    return Stream.of("baseFilters", "filters")
        .flatMap(key -> variable.child(key).items().stream())
        .filter(filter -> Fields.text(filter, "key").isPresent())
        .map(AdHocFilter::read)
        .filter(filter -> !filter.operator.equals("groupBy"))
        .toList();
  }

  private static AdHocFilter read(YamlValue filter) {
    String label = Fields.text(filter, "key").orElseThrow();
    String operator = Fields.text(filter, "operator").orElse("=");
    String value = Fields.scalar(filter, "value").map(YamlValue::text).orElse("");
    if (!operator.endsWith("|")) {
      return new AdHocFilter(label, operator, value);
    }
    // The operators =| and !=| mean "one of" and "none of".
    List<String> values = filter.child("values").items().stream().map(YamlValue::text).toList();
    return new AdHocFilter(
        label,
        operator.startsWith("!") ? "!~" : "=~",
        values.isEmpty() ? value : String.join("|", values));
  }

  /** Returns it as PromQL, which may still hold variables. */
  String matcher() {
    return (label.matches("[a-zA-Z_]\\w*") ? label : quoted(label)) + operator + quoted(value);
  }

  private static String quoted(String text) {
    return '"' + QueryText.escape(text, "\"") + '"';
  }
}
