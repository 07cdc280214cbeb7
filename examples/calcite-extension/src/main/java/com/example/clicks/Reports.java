package com.example.clicks;

import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.Target;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.milp.MilpSelector;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.plan.Rules;
import io.asap.rules.AsapRules;
import io.asap.time.Schedule;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.math.BigDecimal;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.tools.RelBuilder;

/** Three recurring reports in stock algebra, and their joint plan. */
public final class Reports {
  private final RelBuilder b = Clicks.builder();

  /** Starts a query on the clicks of the last hours. */
  private RelBuilder lastHours(int hours) {
    RexNode interval =
        b.getRexBuilder()
            .makeIntervalLiteral(
                BigDecimal.valueOf(hours * 3_600_000L),
                new SqlIntervalQualifier(TimeUnit.HOUR, null, SqlParserPos.ZERO));
    RexNode now = b.call(SqlStdOperatorTable.CURRENT_TIMESTAMP);
    RexNode start = b.call(SqlStdOperatorTable.MINUS, now, interval);
    return b.scan("clicks").filter(b.greaterThan(b.field("ts"), start));
  }

  /** Returns a percentile of each page's response times. */
  public RelNode latency(double fraction, int hours) {
    return lastHours(hours)
        .aggregate(
            b.groupKey("page"),
            b.aggregateCall(
                    SqlStdOperatorTable.PERCENTILE_CONT, b.literal(BigDecimal.valueOf(fraction)))
                .sort(b.field("millis")))
        .build();
  }

  /** Returns each page's share of the last hour's load. */
  public RelNode load() {
    return Share.of(lastHours(1).aggregate(b.groupKey("page"), b.sum(b.field("millis"))).build());
  }

  public Workload workload() {
    Schedule minutely = Schedule.every(60_000);
    Target within10 = Target.of(ErrorMetric.ABSOLUTE, 10);
    return Workload.of(
        new Query("median", "", latency(0.5, 1), minutely, within10),
        new Query("tail", "", latency(0.99, 2), minutely, within10),
        new Query("load", "", Share.of(load()), minutely, Target.EXACT));
  }

  public Plan plan() {
    Rules rules = AsapRules.ALL.with(ShareMergeRule.INSTANCE, CoreRules.AGGREGATE_UNION_TRANSPOSE);
    Planner planner =
        new Planner(rules, new StatisticsCostModel(Statistics.NONE), new MilpSelector());
    return planner.withFamily(new Histogram()).explore(workload()).select();
  }
}
