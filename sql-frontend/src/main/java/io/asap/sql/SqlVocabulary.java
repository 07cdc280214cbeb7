package io.asap.sql;

import io.asap.format.Vocabulary;
import io.asap.normalize.Percentile;
import io.asap.sql.macro.TimeArithmetic;
import io.asap.sql.postgresql.PostgresSql;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.sql.SqlOperator;

/**
 * Lets a plan file name the percentiles that Calcite executes, the dialects' functions, and the
 * types of a workload.
 */
public final class SqlVocabulary implements Vocabulary {
  private static final Pattern PERCENTILE =
      Pattern.compile("QUANTILE_(CONT|DISC)\\[([0-9.E-]+)](_DESC)?");

  private static final List<SqlOperator> FUNCTIONS =
      Stream.<SqlOperator>concat(
              Stream.of(TimeArithmetic.TEXT_TO_INSTANT, TimeArithmetic.SCALE_INTERVAL),
              PostgresSql.scalars().stream())
          .toList();

  @Override
  public Optional<SqlOperator> function(String name) {
    Matcher parts = PERCENTILE.matcher(name);
    return parts.matches()
        ? Optional.of(
            Percentile.of(
                new BigDecimal(parts.group(2)),
                parts.group(1).equals("CONT"),
                parts.group(3) != null))
        : FUNCTIONS.stream().filter(function -> function.getName().equals(name)).findFirst();
  }

  @Override
  public Map<String, RelDataTypeSystem> typeSystems() {
    return Map.of("workload", new WorkloadTypeSystem());
  }
}
