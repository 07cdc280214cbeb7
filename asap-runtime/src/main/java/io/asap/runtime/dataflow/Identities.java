package io.asap.runtime.dataflow;

import com.google.common.hash.Hashing;
import io.asap.coverage.ChainIdentity;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.rel.Operators;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.runtime.storage.TableSource;
import io.asap.trait.StateType;
import io.asap.workload.EventTable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlExplainLevel;

/**
 * Names what a node yields in a way that is the same in any plan and any process. Timing, layout,
 * schedule and retention say when and for how long, not what, so they are no part of a name.
 */
public final class Identities {
  private Identities() {}

  /** Returns the identity of each node. */
  public static List<String> of(Plan plan) {
    List<String> identities = new ArrayList<>();
    for (PlanNode node : plan.nodes()) {
      List<Object> terms = new ArrayList<>();
      if (node.rel() instanceof SummaryTumblingWindowChain chain) {
        terms.addAll(terms(ChainIdentity.of(chain)));
        terms.add(identities.get(scanBelow(node, plan).id()));
      } else {
        terms.addAll(terms(node.rel()));
        node.inputs().forEach(input -> terms.add(identities.get(input)));
      }
      terms.add(node.traits().parameters());
      StateType.familyOf(node.rel())
          .ifPresent(family -> terms.add(family.name() + " " + family.version()));
      identities.add(
          Hashing.sha256().hashString(terms.toString(), StandardCharsets.UTF_8).toString());
    }
    return identities;
  }

  private static PlanNode scanBelow(PlanNode node, Plan plan) {
    return node.inputs().isEmpty() ? node : scanBelow(plan.nodes().get(node.inputs().get(0)), plan);
  }

  /** A chain of states is the same however filters and projections are arranged below it. */
  private static List<Object> terms(ChainIdentity chain) {
    return List.of(
        chain.keys(),
        chain.arguments(),
        chain.conditions().stream().map(RexNode::toString).sorted().toList(),
        chain.grid(),
        chain.boundariesOnly());
  }

  private static List<Object> terms(RelNode rel) {
    if (rel instanceof TableScan scan && EventTable.of(scan).isPresent()) {
      return List.of(TableSource.identityOf(EventTable.of(scan).get(), scan.getRowType()));
    }
    List<Object> terms = new ArrayList<>(List.of(Operators.name(rel), types(rel.getRowType())));
    terms.addAll(Operators.terms(rel, SqlExplainLevel.DIGEST_ATTRIBUTES));
    return terms;
  }

  private static List<String> types(RelDataType rowType) {
    return rowType.getFieldList().stream()
        .map(field -> field.getType().getFullTypeString())
        .toList();
  }
}
