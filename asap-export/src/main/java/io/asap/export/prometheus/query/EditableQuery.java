package io.asap.export.prometheus.query;

import io.asap.input.YamlValue;
import io.asap.load.DeclaredQuery;
import io.asap.load.QuerySite;
import io.asap.promql.LoweredPromql;
import io.asap.promql.PromqlDurations;
import io.asap.promql.ResultType;
import io.asap.time.Schedule;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/**
 * A rule or a panel whose text an export may replace.
 *
 * @param group that of a rule; null for a panel
 * @param printed its PromQL, with placeholders, as the printer writes it
 */
public record EditableQuery(
    String name,
    Path file,
    YamlValue expression,
    @Nullable YamlValue group,
    PanelTemplate template,
    String printed,
    Schedule schedule) {
  /** The algebra has no place for the ends and the step of a graph. */
  private static final Pattern READS_GRAPH =
      Pattern.compile("(?i)\\b(start|end|step|range)\\s*\\(");

  /** A rewrite may add in another order, and the last digits of a sum would show in a label. */
  private static final Pattern COUNTS_SUMS =
      Pattern.compile("(?<![\\w:])count_values\\b.*(?<![\\w:])(sum|avg|stddev|stdvar)[ (]");

  /**
   * Returns a query that is known to be valid.
   *
   * @throws InputException with the reason why it must stay as it is
   */
  public static EditableQuery of(DeclaredQuery declared) {
    Schedule schedule = declared.schedule().withAnyTime(true);
    if (declared.provenance().site() instanceof QuerySite.InRule rule) {
      return of(
          declared.name(),
          rule.file(),
          rule.expression(),
          rule.group(),
          null,
          Schedule.every(schedule.intervalMillis()).withAnyTime(true));
    } else if (!(declared.provenance().site() instanceof QuerySite.InPanel panel)) {
      throw new InputException("it is in no rule file and no dashboard");
    } else if (panel.isExtended()) {
      throw new InputException("ad hoc filters may name any label, and a rule keeps only some");
    } else {
      return of(declared.name(), panel.file(), panel.expression(), null, panel.fill(), schedule);
    }
  }

  private static EditableQuery of(
      String name,
      Path file,
      YamlValue expression,
      @Nullable YamlValue group,
      @Nullable UnaryOperator<String> fill,
      Schedule schedule) {
    if (expression.extent().isEmpty()) {
      throw new InputException("it lies under a YAML anchor, so its text may stand for others too");
    } else if (READS_GRAPH.matcher(Promql.code(expression.text())).find()) {
      throw new InputException("it reads the ends or the step of its graph");
    }
    PanelTemplate template = new PanelTemplate(expression.text(), fill);
    LoweredPromql lowered = Promql.FRONTEND.translate(template.text());
    if (lowered.type() != ResultType.VECTOR) {
      throw new InputException("it yields no instant vector");
    }
    RelNode rel = Promql.canonical(lowered.rel());
    String printed =
        Promql.PRINTER
            .print(rel)
            .filter(
                text -> RelOptUtil.toString(Promql.algebra(text)).equals(RelOptUtil.toString(rel)))
            .orElseThrow(
                () -> new InputException("its algebra cannot be printed as the same query"));
    if (COUNTS_SUMS.matcher(Promql.code(printed)).find()) {
      throw new InputException("count_values may put a sum in a label, where rounding would show");
    }
    return new EditableQuery(name, file, expression, group, template, printed, schedule);
  }

  public boolean isRule() {
    return group != null;
  }

  /** Returns where in its file the expression begins. */
  public int position() {
    return expression.extent().orElseThrow().start();
  }

  /** Returns a rule's {@code query_offset}. */
  public long offsetMillis() {
    return group == null
        ? 0
        : group
            .get("query_offset")
            .map(YamlValue::text)
            .filter(it -> !it.isBlank())
            .map(it -> PromqlDurations.parseMillis(it.strip()))
            .orElse(0L);
  }

  public EditableQuery withPerSecond(double perSecond) {
    return new EditableQuery(
        name, file, expression, group, template, printed, schedule.withPerSecond(perSecond));
  }
}
