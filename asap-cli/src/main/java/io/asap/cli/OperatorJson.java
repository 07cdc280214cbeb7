package io.asap.cli;

import io.asap.rel.Operators;
import io.asap.trait.StateType;
import io.asap.trait.Traits;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;

/** What a memo's candidate says of its operator, in the keys that a plan file gives a node. */
final class OperatorJson {
  private OperatorJson() {}

  /** Returns a map to which the caller adds the rest. */
  static Map<String, Object> of(int id, RelNode rel) {
    Traits traits = Traits.of(rel);
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("id", id);
    json.put("operator", Operators.name(rel));
    json.put("description", Operators.describe(rel));
    StateType.familyOf(rel)
        .ifPresent(
            family -> {
              json.put("family", family.name());
              json.put("parameters", traits.parameters().values());
            });
    Optional.ofNullable(traits.layout()).ifPresent(layout -> json.put("layout", layout));
    Optional.ofNullable(traits.timing()).ifPresent(timing -> json.put("timing", timing));
    Optional.ofNullable(traits.lifetime()).ifPresent(lifetime -> json.put("lifetime", lifetime));
    return json;
  }
}
