package io.asap.jdbc;

import io.asap.family.Parameters;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Locale;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.externalize.RelWriterImpl;
import org.apache.calcite.sql.SqlExplainLevel;

/** Writes a plan as Calcite does, adding the size of each sketch and what runs at ingestion. */
final class PlanText extends RelWriterImpl {
  private PlanText(StringWriter text) {
    super(new PrintWriter(text), SqlExplainLevel.EXPPLAN_ATTRIBUTES, false);
  }

  static String of(Plan plan, PlannedQuery query, AnswerSource source) {
    StringWriter text = new StringWriter();
    plan.nodes().get(query.node()).rel().explain(new PlanText(text));
    return "%sGuarantee: %s\nSource: %s\n"
        .formatted(text, source.guarantee(), source.kind().name().toLowerCase(Locale.ROOT));
  }

  @Override
  public RelWriter done(RelNode node) {
    Traits traits = Traits.of(node);
    itemIf("size", traits.parameters(), !Parameters.NONE.equals(traits.parameters()));
    itemIf("timing", traits.timing(), traits.timing() != Timing.QUERY_TIME);
    return super.done(node);
  }
}
