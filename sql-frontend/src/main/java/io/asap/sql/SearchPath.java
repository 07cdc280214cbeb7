package io.asap.sql;

import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.validate.SqlNameMatchers;

/**
 * Looks a table up in the default schema, then in one named {@code public}, and then from the root.
 */
public final class SearchPath extends CalciteCatalogReader {
  public SearchPath(
      CalciteSchema root,
      List<String> defaultSchema,
      RelDataTypeFactory types,
      CalciteConnectionConfig config) {
    super(
        root,
        SqlNameMatchers.withCaseSensitive(config.caseSensitive()),
        paths(root, defaultSchema),
        types,
        config);
  }

  private static List<List<String>> paths(CalciteSchema root, List<String> defaultSchema) {
    CalciteSchema shared = root.getSubSchema("public", false);
    return Stream.of(
            Stream.of(defaultSchema),
            Stream.ofNullable(shared).map(schema -> List.of(schema.name)),
            Stream.of(List.<String>of()))
        .flatMap(paths -> paths)
        .distinct()
        .toList();
  }
}
