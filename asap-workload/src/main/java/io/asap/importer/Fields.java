package io.asap.importer;

import io.asap.input.YamlValue;
import java.util.Optional;

/** Reads a dashboard's fields. For one that is not set, Grafana writes null, "" or nothing. */
final class Fields {
  private Fields() {}

  static Optional<YamlValue> scalar(YamlValue owner, String key) {
    return owner.isMapping()
        ? owner.get(key).filter(value -> value.isScalar() && !value.text().isBlank())
        : Optional.empty();
  }

  static Optional<String> text(YamlValue owner, String key) {
    return scalar(owner, key).map(value -> value.text().strip());
  }

  static Optional<Double> positive(YamlValue owner, String key) {
    return scalar(owner, key).map(YamlValue::number).filter(number -> number > 0);
  }

  static boolean flag(YamlValue owner, String key) {
    return scalar(owner, key).map(YamlValue::isTrue).orElse(false);
  }
}
