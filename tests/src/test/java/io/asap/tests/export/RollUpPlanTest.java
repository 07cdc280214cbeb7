package io.asap.tests.export;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.accuracy.Target;
import io.asap.cost.CostConstants;
import io.asap.cost.Statistics;
import io.asap.cost.StatisticsCostModel;
import io.asap.milp.MilpSelector;
import io.asap.plan.MaterializedPlan;
import io.asap.plan.Plan;
import io.asap.plan.Planner;
import io.asap.rollup.RollUpPlan;
import io.asap.rules.AsapRules;
import io.asap.time.Schedule;
import io.asap.workload.EventTable;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.RelBuilder;
import org.junit.jupiter.api.Test;

/** Lowers a plan for stock algebra, as a Calcite project would. */
final class RollUpPlanTest {
  private static final class Clicks extends AbstractTable implements EventTable {
    @Override
    public String name() {
      return "clicks";
    }

    @Override
    public int timeColumn() {
      return 0;
    }

    @Override
    public OptionalDouble rowsPerSecond() {
      return OptionalDouble.of(1000);
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types
          .builder()
          .add("ts", SqlTypeName.TIMESTAMP, 3)
          .add("page", SqlTypeName.VARCHAR)
          .add("millis", SqlTypeName.DOUBLE)
          .build();
    }
  }

  @Test
  void chainsBecomeOneTableAndQueriesPlainAlgebraOfTheSameType() {
    SchemaPlus schema = Frameworks.createRootSchema(false);
    schema.add("clicks", new Clicks());
    RelBuilder builder =
        RelBuilder.create(Frameworks.newConfigBuilder().defaultSchema(schema).build());
    RexNode day =
        builder
            .getRexBuilder()
            .makeIntervalLiteral(
                BigDecimal.valueOf(86_400_000),
                new SqlIntervalQualifier(TimeUnit.DAY, null, SqlParserPos.ZERO));
    RexNode now =
        builder
            .getRexBuilder()
            .makeCall(
                builder.getTypeFactory().createSqlType(SqlTypeName.TIMESTAMP, 3),
                SqlStdOperatorTable.CURRENT_TIMESTAMP,
                List.of());
    RelNode load =
        builder
            .scan("clicks")
            .filter(
                builder.greaterThan(
                    builder.field("ts"),
                    builder
                        .getRexBuilder()
                        .makeCall(
                            now.getType(), SqlStdOperatorTable.MINUS_DATE, List.of(now, day))))
            .aggregate(
                builder.groupKey("page"),
                builder.countStar("n"),
                builder.avg(builder.field("millis")).as("mean"))
            .build();
    RelNode all =
        builder.scan("clicks").aggregate(builder.groupKey(), builder.countStar("n")).build();
    Workload workload =
        Workload.of(
            new Query("load", "", load, Schedule.every(60_000), Target.EXACT),
            new Query("all", "", all, Schedule.every(60_000), Target.EXACT));
    Plan plan =
        new Planner(
                AsapRules.ALL,
                new StatisticsCostModel(Statistics.NONE, CostConstants.DEFAULT),
                new MilpSelector())
            .explore(workload)
            .select();

    MaterializedPlan lowered = RollUpPlan.lower(plan, Map.of("load", load, "all", all));

    assertThat(lowered.materializations())
        .singleElement()
        .satisfies(
            table -> {
              assertThat(table.queryRel.getRowType().getFieldNames())
                  .containsExactly("window_start", "page", "count", "count_millis", "sum_millis");
              assertThat(lowered.queries().get("load").explain())
                  .contains("LogicalUnion", "table=[" + table.qualifiedTableName);
            });
    assertThat(lowered.queries().get("load").explain().lines())
        .allMatch(line -> line.strip().startsWith("Logical"));
    assertThat(lowered.queries().get("load").getRowType().getFullTypeString())
        .isEqualTo(load.getRowType().getFullTypeString());
    assertThat(lowered.queries().get("all")).isSameAs(all);
  }
}
