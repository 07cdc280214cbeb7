package io.asap.sql;

import io.asap.sql.postgresql.PostgresAggregates;
import io.asap.sql.postgresql.PostgresParser;
import io.asap.sql.postgresql.PostgresZones;
import io.asap.workload.InputException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;

/** The rules by which SQL text is read. */
public enum Dialect {
  /**
   * Names match in any case and keep their spelling, types are those of {@link WorkloadTypeSystem},
   * and {@code CURRENT_TIMESTAMP} has milliseconds.
   */
  WORKLOAD,
  /** The same types, with PostgreSQL's syntax and the meaning that it has in a session in UTC. */
  POSTGRESQL,
  /** Whatever stock Calcite accepts keeps its meaning and its types. */
  CALCITE;

  /** Returns the dialect that a setting names. */
  public static Dialect named(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "calcite" -> WORKLOAD;
      case "postgresql", "postgres" -> POSTGRESQL;
      default ->
          throw new InputException(
              "'%s' is not a dialect; write postgresql or calcite".formatted(name));
    };
  }

  /**
   * Returns PostgreSQL's dialect if a statement has a form that only it has, such as {@code now()}.
   */
  public static Optional<Dialect> detect(String sql) {
    return PostgresParser.ownSyntax(sql).map(any -> POSTGRESQL);
  }

  /** Returns the Calcite connection properties that this dialect stands for. */
  public Properties properties() {
    Properties properties = new Properties();
    if (this != CALCITE) {
      Map.of(
              CalciteConnectionProperty.CASE_SENSITIVE,
              "false",
              CalciteConnectionProperty.UNQUOTED_CASING,
              this == WORKLOAD ? "UNCHANGED" : "TO_LOWER",
              CalciteConnectionProperty.CONFORMANCE,
              SqlConformanceEnum.LENIENT.name(),
              CalciteConnectionProperty.TIME_ZONE,
              "UTC",
              CalciteConnectionProperty.TYPE_SYSTEM,
              WorkloadTypeSystem.class.getName())
          .forEach((property, value) -> properties.setProperty(property.camelName(), value));
    }
    return properties;
  }

  /** Returns a parser's configuration with this dialect's grammar. */
  public SqlParser.Config syntax(SqlParser.Config config) {
    return switch (this) {
      case WORKLOAD -> config.withParserFactory(StatisticNamesParser::new);
      case POSTGRESQL -> PostgresParser.in(config);
      case CALCITE -> config;
    };
  }

  /** Returns how its calls become expressions. */
  public SqlRexConvertletTable convertlets() {
    return new AsapConvertlets(this);
  }

  /** Completes what {@link #convertlets} began, once a whole statement is algebra. */
  public RelNode resolve(RelNode statement) {
    return this == POSTGRESQL
        ? PostgresAggregates.withNanGreatest(PostgresZones.resolve(statement))
        : statement;
  }
}
