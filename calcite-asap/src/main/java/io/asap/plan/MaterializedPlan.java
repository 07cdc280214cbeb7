package io.asap.plan;

import com.google.common.collect.ImmutableMap;
import io.asap.coverage.Expressions;
import io.asap.normalize.RelCopier;
import io.asap.trait.Lifetime;
import io.asap.trait.Traits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelOptAbstractTable;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptMaterialization;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.metadata.DelegatingMetadataRel;
import org.apiguardian.api.API;

/**
 * A selected plan as Calcite's own algebra, for an executor other than ASAP's.
 *
 * @param materializations one for each chain of windows and each kept result, after those that it
 *     reads. A kept result's table has the rows of the evaluation in hand.
 * @param queries by name, each rewritten to scan those tables
 */
@API(status = API.Status.STABLE)
public record MaterializedPlan(
    List<RelOptMaterialization> materializations, Map<String, RelNode> queries) {

  static MaterializedPlan of(Plan plan, RelOptCluster cluster) {
    List<RelOptMaterialization> materializations = new ArrayList<>();
    List<RelNode> rels = new ArrayList<>();
    for (PlanNode node : plan.nodes()) {
      RelNode copy =
          RelCopier.copy(node.rel(), cluster, node.inputs().stream().map(rels::get).toList());
      RelNode rel =
          RelCopier.withTraits(
              Traits.of(copy).with(node.traits().parameters()).with(node.traits().metrics()), copy);
      if (node.traits().lifetime() == Lifetime.ACROSS_EVALUATIONS) {
        KeptScan scan = new KeptScan(rel, "kept_" + node.id());
        materializations.add(
            new RelOptMaterialization(scan, rel, null, scan.getTable().getQualifiedName()));
        rels.add(scan);
      } else {
        rels.add(rel);
      }
    }
    ImmutableMap.Builder<String, RelNode> queries = ImmutableMap.builder();
    for (PlannedQuery planned : plan.queries()) {
      RelNode root = rels.get(planned.node());
      List<String> names = planned.query().rel().getRowType().getFieldNames();
      RelNode named =
          LogicalProject.create(root, List.of(), Expressions.columnsOf(root), names, Set.of());
      queries.put(
          planned.query().name(),
          RelCopier.withTraits(Traits.of(named).with(Traits.of(root).metrics()), named));
    }
    return new MaterializedPlan(List.copyOf(materializations), queries.buildOrThrow());
  }

  /** A scan of a kept table. Its metadata is that of the operator that fills the table. */
  private static final class KeptScan extends TableScan implements DelegatingMetadataRel {
    private final RelNode source;

    KeptScan(RelNode source, String name) {
      super(
          source.getCluster(),
          source.getTraitSet(),
          List.of(),
          new RelOptAbstractTable(null, name, source.getRowType()) {});
      this.source = source;
    }

    @Override
    public RelNode getMetadataDelegateRel() {
      return source;
    }
  }
}
