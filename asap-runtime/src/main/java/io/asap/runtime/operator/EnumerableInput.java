package io.asap.runtime.operator;

import com.google.common.collect.Lists;
import java.util.Collections;
import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.JavaRowFormat;
import org.apache.calcite.adapter.enumerable.PhysTypeImpl;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.linq4j.tree.Blocks;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.FlatLists;
import org.apache.calcite.util.BuiltInMethod;

/** A leaf of generated code, which reads rows that its caller has put in the data context. */
public final class EnumerableInput extends AbstractRelNode implements EnumerableRel {
  private final String variable;

  public EnumerableInput(RelOptCluster cluster, RelDataType rowType, String variable) {
    super(cluster, cluster.traitSetOf(EnumerableConvention.INSTANCE));
    this.rowType = rowType;
    this.variable = variable;
  }

  public String variable() {
    return variable;
  }

  /** Returns rows in the form that generated code expects: one of one column is just its value. */
  public Enumerable<?> enumerable(List<Object[]> rows) {
    return switch (getRowType().getFieldCount()) {
      case 0 -> Linq4j.asEnumerable(Collections.nCopies(rows.size(), FlatLists.of()));
      case 1 -> Linq4j.asEnumerable(Lists.transform(rows, row -> row[0]));
      default -> Linq4j.asEnumerable(rows);
    };
  }

  /** Returns a row that generated code yields as an array of its own. */
  public static Object[] toArray(Object row, int width) {
    return switch (width) {
      case 0 -> new Object[0];
      case 1 -> new Object[] {row};
      default -> ((Object[]) row).clone();
    };
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    return implementor.result(
        PhysTypeImpl.of(implementor.getTypeFactory(), getRowType(), JavaRowFormat.ARRAY),
        Blocks.toBlock(
            Expressions.convert_(
                Expressions.call(
                    implementor.getRootExpression(),
                    BuiltInMethod.DATA_CONTEXT_GET.method,
                    Expressions.constant(variable)),
                Enumerable.class)));
  }

  @Override
  public double estimateRowCount(RelMetadataQuery metadata) {
    return 100;
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("variable", variable);
  }
}
