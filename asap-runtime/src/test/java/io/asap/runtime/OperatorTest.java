package io.asap.runtime;

import static io.asap.runtime.PlanFixture.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.asap.function.EvaluationException;
import io.asap.function.JavaFunction;
import io.asap.rel.PartitionedSort;
import io.asap.rel.UniqueCheck;
import io.asap.time.Schedule;
import io.asap.trait.Lifetime;
import io.asap.trait.Timing;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Calcite's standard operators and expressions, whether run natively or in generated code. */
class OperatorTest {
  private final PlanFixture plan = new PlanFixture(0);
  private final RelBuilder b = plan.builder();

  private RelBuilder pairs(Object... values) {
    return b.values(new String[] {"k", "v"}, values);
  }

  private List<String> run(RelBuilder builder) {
    return lines(plan.runtime(builder.build()), 1234);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "INNER | [1, 5, 1, 6][1, 5, 1, 7]",
        "LEFT  | [2, 5, null, null][1, 5, 1, 6][1, 5, 1, 7][null, 5, null, null]",
        "RIGHT | [1, 5, 1, 6][1, 5, 1, 7][null, null, 2, 4][null, null, null, 9]",
        "FULL  | [2, 5, null, null][1, 5, 1, 6][1, 5, 1, 7][null, 5, null, null]"
            + "[null, null, 2, 4][null, null, null, 9]",
        "SEMI  | [1, 5]",
        "ANTI  | [2, 5][null, 5]"
      })
  void joins(JoinRelType type, String expected) {
    pairs(2, 5, 1, 5, null, 5);
    pairs(1, 6, 2, 4, 1, 7, null, 9);
    b.join(
        type,
        b.equals(b.field(2, 1, 0), b.field(2, 0, 0)),
        b.lessThan(b.field(2, 0, 1), b.field(2, 1, 1)));
    assertThat(String.join("", run(b))).isEqualTo(expected);
  }

  @Test
  void nullKeysMatchWhenNotDistinct() {
    pairs(null, 5, 1, 5);
    pairs(null, 9, 2, 9);
    b.join(JoinRelType.INNER, b.isNotDistinctFrom(b.field(2, 0, 0), b.field(2, 1, 0)));
    assertThat(run(b)).containsExactly("[null, 5, null, 9]");
  }

  @Test
  void sortsStablyThenSkipsAndLimits() {
    pairs(2, 1, null, 2, 3, 3, 2, 4, 1, 5).sortLimit(1, 3, b.desc(b.field(0)));
    assertThat(run(b)).containsExactly("[3, 3]", "[2, 1]", "[2, 4]");
  }

  @Test
  void ranksNanLastInEachPartition() {
    pairs(1, 0, 1, 2, 1, 3, 2, 0);
    RexNode value = b.cast(b.field(1), SqlTypeName.DOUBLE);
    RexNode square = b.call(SqlStdOperatorTable.MULTIPLY, value, value);
    b.project(b.field(0), b.call(SqlStdOperatorTable.DIVIDE, square, value));
    RelCollation descending =
        RelCollations.of(new RelFieldCollation(1, RelFieldCollation.Direction.DESCENDING));
    b.push(PartitionedSort.create(b.build(), ImmutableBitSet.of(0), descending, b.literal(2.9)));
    assertThat(run(b)).containsExactly("[1, 3.0]", "[1, 2.0]", "[2, NaN]");
  }

  @Test
  void uniqueCheckNamesTheKey() {
    b.push(UniqueCheck.create(pairs(7, 1, 7, 2).build(), ImmutableBitSet.of(0), "twice:"));
    assertThatThrownBy(() -> run(b)).isInstanceOf(EvaluationException.class).hasMessage("twice: 7");
  }

  @Test
  void aggregatesInAccumulators() {
    pairs(1, -1, 1, -2, 2, null)
        .aggregate(b.groupKey(0), b.countStar("n"), b.avg(b.field(1)), b.min(b.field(1)));
    assertThat(run(b)).containsExactly("[1, 2, -1, -2]", "[2, 1, null, null]");
    pairs(1, 1).empty().aggregate(b.groupKey(), b.countStar("n"), b.sum(b.field(1)));
    assertThat(run(b)).containsExactly("[0, null]");
  }

  @Test
  void sumThatOverflowsItsTypeFails() {
    pairs(1, Integer.MAX_VALUE, 1, 1).aggregate(b.groupKey(0), b.sum(b.field(1)));
    assertThatThrownBy(() -> run(b)).isInstanceOf(EvaluationException.class);
  }

  @Test
  void unionWidensItsInputs() {
    pairs(1, 2);
    pairs(3, 4).project(b.field(0), b.cast(b.field(1), SqlTypeName.DOUBLE));
    b.push(LogicalUnion.create(Lists.reverse(List.of(b.build(), b.build())), true));
    assertThat(run(b)).containsExactly("[1, 2.0]", "[3, 4.0]");
  }

  @Test
  void leavesGroupingSetsToCalcite() {
    List<ImmutableBitSet> sets = List.of(ImmutableBitSet.of(0), ImmutableBitSet.of());
    pairs(1, 2, 1, 2, 3, 8)
        .aggregate(b.groupKey(sets.get(0), sets), b.avg(b.field(1)), b.sum(true, "s", b.field(1)));
    assertThat(run(b)).containsExactlyInAnyOrder("[1, 2, 2]", "[3, 8, 8]", "[null, 4, 10]");
  }

  @Test
  void leavesWindowsAndSetOperationsToCalcite() {
    pairs(2, 5, 1, 7)
        .project(
            b.field(0),
            b.sum(b.field(1)).over().orderBy(b.field(0)).rowsTo(b.currentRow()).toRex());
    assertThat(run(b)).containsExactlyInAnyOrder("[1, 7]", "[2, 12]");
    b.values(new String[] {"k"}, 1, 2, null).values(new String[] {"k"}, 2).minus(false);
    assertThat(run(b)).containsExactlyInAnyOrder("[1]", "[null]");
  }

  @Test
  void compilesACorrelatedInputWithItsReader() {
    List<RexCorrelVariable> outer = new ArrayList<>();
    pairs(1, 0, 2, 0).variable(outer::add);
    pairs(1, 5, 1, 6).filter(b.equals(b.field(0), b.field(outer.get(0), "k")));
    b.aggregate(b.groupKey(), b.countStar("n"))
        .correlate(JoinRelType.LEFT, outer.get(0).id, b.field(2, 0, 0));
    assertThat(run(b)).containsExactlyInAnyOrder("[1, 0, 2]", "[2, 0, 0]");
  }

  @Test
  void generatedCodeSeesJavaFunctionsAndTheEvaluationTime() {
    JavaFunction twice =
        new JavaFunction("TWICE", ReturnTypes.ARG0, literals -> values -> 2 * (Integer) values[0]);
    RexNode now = b.cast(b.call(SqlStdOperatorTable.CURRENT_TIMESTAMP), SqlTypeName.BIGINT);
    pairs(4, "ab")
        .project(
            b.call(SqlStdOperatorTable.PLUS, b.call(twice, b.field(0)), now),
            b.call(SqlStdOperatorTable.UPPER, b.field(1)));
    assertThat(run(b)).containsExactly("[1242, AB]");
  }

  @Test
  void readsParametersAndOtherTablesAtEachEvaluation() {
    Numbers table = new Numbers();
    int[] parameter = {1};
    b.push(plan.scan(table));
    b.filter(
        b.greaterThan(b.field(0), b.getRexBuilder().makeDynamicParam(b.field(0).getType(), 0)));
    PlanRuntime runtime =
        plan.runtime(
            DataContexts.of(name -> name.equals("?0") ? parameter[0] : null),
            PlanFixture.kept(
                b.build(), Timing.QUERY_TIME, Lifetime.ACROSS_EVALUATIONS, Schedule.every(10)));
    assertThat(lines(runtime, 10)).isEmpty();
    table.rows.add(new Object[] {2});
    assertThat(lines(runtime, 10)).containsExactly("[2]");
    parameter[0] = 2;
    assertThat(lines(runtime, 10)).isEmpty();
  }

  private static final class Numbers extends AbstractTable implements ScannableTable {
    final List<Object[]> rows = new ArrayList<>();

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types.builder().add("n", SqlTypeName.INTEGER).build();
    }

    @Override
    public Enumerable<Object[]> scan(DataContext root) {
      return Linq4j.asEnumerable(rows);
    }
  }
}
