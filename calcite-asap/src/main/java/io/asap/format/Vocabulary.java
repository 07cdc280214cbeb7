package io.asap.format;

import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.sql.SqlOperator;

/**
 * What a front end adds to the names in a plan file. Implementations are found by {@link
 * java.util.ServiceLoader}.
 */
public interface Vocabulary {
  /** Returns the function that has a name, if it is this front end's. */
  Optional<SqlOperator> function(String name);

  /** Returns the front end's type systems, by the names that plan files give them. */
  Map<String, RelDataTypeSystem> typeSystems();
}
