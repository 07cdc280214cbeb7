package io.asap.sql;

import static java.util.Objects.requireNonNull;

import java.util.EnumSet;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * Puts its table's name before each column that an alias might hide. In {@code SELECT sum(x) AS x
 * ... ORDER BY sum(x)}, Calcite would take the last {@code x} for the alias.
 */
final class ColumnsFirst extends SqlShuttle {
  private static final Set<SqlKind> DIRECTIONS =
      EnumSet.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST);

  private final SqlValidatorScope from;

  /** Whether columns come first outside aggregates too. */
  private final boolean everywhere;

  ColumnsFirst(SqlValidatorScope from, boolean everywhere) {
    this.from = from;
    this.everywhere = everywhere;
  }

  @Nullable SqlNode in(@Nullable SqlNode clause) {
    return clause == null ? null : clause.accept(this);
  }

  /** A bare name in ORDER BY means the result's column. */
  SqlNode inOrderKey(SqlNode key) {
    if (key instanceof SqlCall call && call.isA(DIRECTIONS)) {
      return call.getOperator().createCall(call.getParserPosition(), inOrderKey(call.operand(0)));
    }
    return key instanceof SqlIdentifier ? key : requireNonNull(in(key));
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    if (call.isA(SqlKind.QUERY)) {
      return call;
    }
    return !everywhere && (call.getOperator().isAggregator() || call.getKind() == SqlKind.FILTER)
        ? call.accept(new ColumnsFirst(from, true))
        : super.visit(call);
  }

  @Override
  public SqlNode visit(SqlIdentifier id) {
    if (!everywhere || !id.isSimple() || id.isStar()) {
      return id;
    }
    SqlNameMatcher names = from.getValidator().getCatalogReader().nameMatcher();
    return from.findQualifyingTableNames(id.getSimple(), id, names).size() == 1
        ? from.fullyQualify(id).identifier
        : id;
  }
}
