package io.asap.sql;

import java.util.Map;
import java.util.Properties;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.sql.validate.SqlConformanceEnum;

/** The rules by which SQL text is read. */
public enum Dialect {
  /**
   * Names match in any case and keep their spelling, types are those of {@link WorkloadTypeSystem},
   * and {@code CURRENT_TIMESTAMP} has milliseconds.
   */
  WORKLOAD,
  /** Whatever stock Calcite accepts keeps its meaning and its types. */
  CALCITE;

  /** Returns the Calcite connection properties that this dialect stands for. */
  public Properties properties() {
    Properties properties = new Properties();
    if (this == WORKLOAD) {
      Map.of(
              CalciteConnectionProperty.CASE_SENSITIVE, "false",
              CalciteConnectionProperty.UNQUOTED_CASING, "UNCHANGED",
              CalciteConnectionProperty.CONFORMANCE, SqlConformanceEnum.LENIENT.name(),
              CalciteConnectionProperty.TIME_ZONE, "UTC",
              CalciteConnectionProperty.TYPE_SYSTEM, WorkloadTypeSystem.class.getName())
          .forEach((property, value) -> properties.setProperty(property.camelName(), value));
    }
    return properties;
  }
}
