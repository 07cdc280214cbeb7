package io.asap.engine;

import io.asap.normalize.RelCopier;
import io.asap.normalize.Rewrites;
import io.asap.promql.PromqlFrontend;
import io.asap.workload.InputException;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.TableMacro;
import org.apache.calcite.schema.TranslatableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.schema.impl.ReflectiveFunctionBase;
import org.jspecify.annotations.Nullable;

/**
 * {@code TABLE(promql('...'))}. It stays a scan while Calcite rewrites the statement, because
 * Calcite's rules do not hold for PromQL's numbers, and is then {@linkplain #expand expanded}.
 */
public final class PromqlTable extends AbstractTable implements TranslatableTable {
  static final String NAME = "promql";

  private final String text;
  private final RelNode rel;

  private PromqlTable(String text) {
    this.text = text;
    try {
      this.rel = new PromqlFrontend().lower(text);
    } catch (InputException e) {
      throw e.at(NAME + "('" + text + "')");
    }
  }

  /** Adds the function to a schema. */
  public static void addTo(SchemaPlus schema) {
    schema.add(NAME, new Macro());
  }

  public static boolean isScan(RelNode node) {
    return node instanceof TableScan scan
        && scan.getTable().maybeUnwrap(PromqlTable.class).isPresent();
  }

  /** Replaces each scan of such a table by the algebra of its query. */
  public static RelNode expand(RelNode query) {
    return Rewrites.bottomUp(
        query,
        node ->
            isScan(node)
                ? copy(
                    ((TableScan) node).getTable().unwrapOrThrow(PromqlTable.class).rel,
                    node.getCluster(),
                    new IdentityHashMap<>())
                : node);
  }

  private static RelNode copy(
      RelNode rel, RelOptCluster cluster, IdentityHashMap<RelNode, RelNode> copies) {
    RelNode copy = copies.get(rel);
    if (copy == null) {
      List<RelNode> inputs =
          rel.getInputs().stream().map(input -> copy(input, cluster, copies)).toList();
      copy = RelCopier.copy(rel, cluster, inputs);
      copies.put(rel, copy);
    }
    return copy;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return types.copyType(rel.getRowType());
  }

  /** The text is part of the name, by which Calcite tells scans apart. */
  @Override
  public RelNode toRel(RelOptTable.ToRelContext context, RelOptTable table) {
    return LogicalTableScan.create(
        context.getCluster(),
        RelOptTableImpl.create(null, table.getRowType(), List.of(NAME, text), this, type -> null),
        List.of());
  }

  private static final class Macro implements TableMacro {
    @Override
    public TranslatableTable apply(List<? extends @Nullable Object> arguments) {
      if (arguments.get(0) instanceof String text) {
        return new PromqlTable(text);
      }
      throw new InputException("promql takes its query as a literal; write promql('up')");
    }

    @Override
    public List<FunctionParameter> getParameters() {
      return ReflectiveFunctionBase.builder().add(String.class, "query").build();
    }
  }
}
