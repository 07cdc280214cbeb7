package io.asap.sql.postgresql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import java.util.EnumSet;
import java.util.Set;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.rel2sql.RelToSqlConverter;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDialect;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;

/**
 * Calcite's conversion of algebra to SQL, without the merging of SELECTs that changes a meaning.
 */
public final class SelectConverter extends RelToSqlConverter {
  public SelectConverter(SqlDialect dialect) {
    super(dialect);
  }

  /** Orders by positions, since a column of the result may have the name of another one below. */
  @Override
  protected Result dispatch(RelNode rel) {
    Result result = super.dispatch(rel);
    if (rel instanceof Sort sort
        && result.asStatement() instanceof SqlSelect select
        && select.hasOrderBy()) {
      SqlNodeList order = requireNonNull(select.getOrderList());
      Ord.forEach(
          sort.getCollation().getKeys(), (key, i) -> order.set(i, at(key + 1, order.get(i))));
    }
    return result;
  }

  private static SqlNode at(int position, SqlNode key) {
    return key.isA(EnumSet.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST))
        ? ((SqlCall) key).getOperator().createCall(POS, at(position, ((SqlCall) key).operand(0)))
        : SqlLiteral.createExactNumeric(String.valueOf(position), POS);
  }

  /**
   * Ends a SELECT after its ORDER BY, and after window functions, which a projection above would
   * repeat.
   */
  @Override
  public Result visitInput(
      RelNode parent, int i, boolean anonymous, boolean ignoresClauses, Set<Clause> expected) {
    boolean ends =
        parent instanceof Project
            && (parent.getInput(i) instanceof Sort
                || (parent.getInput(i) instanceof Project input && input.containsOver()));
    return super.visitInput(
        parent,
        i,
        anonymous,
        ignoresClauses && !ends,
        ends ? Sets.union(expected, Set.of(Clause.FROM, Clause.SELECT)) : expected);
  }
}
