package io.asap.coverage;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntPredicate;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.Test;

/** What is said of random conditions, against the rows that they select in three-valued logic. */
class ConditionsTest {
  /** A row is a number and a text, each NULL (0) or one of six values that ascend. */
  private static final int VALUES = 7;

  private static final List<String> TEXTS = List.of("", "", "a", "a ", "ab", "b", "bbb");
  private static final List<SqlOperator> COMPARISONS =
      List.of(
          SqlStdOperatorTable.LESS_THAN,
          SqlStdOperatorTable.EQUALS,
          SqlStdOperatorTable.LESS_THAN_OR_EQUAL,
          SqlStdOperatorTable.GREATER_THAN,
          SqlStdOperatorTable.NOT_EQUALS,
          SqlStdOperatorTable.GREATER_THAN_OR_EQUAL);

  private final RexBuilder rex = new RexBuilder(new JavaTypeFactoryImpl());
  private final Random random = new Random(1);

  private record Condition(RexNode node, BitSet isTrue, BitSet isFalse) {
    Set<RexNode> conjuncts() {
      return new HashSet<>(RelOptUtil.conjunctions(node));
    }
  }

  @Test
  void whatIsSaidToBeDisjointOrToCoverIsSo() {
    List<Condition> conditions = new ArrayList<>();
    while (conditions.size() < 120) {
      conditions.add(condition(random.nextInt(3)));
    }
    Conditions logic = new Conditions(rex);
    int disjoint = 0;
    int covers = 0;
    for (int pair = 0; pair < 2000; pair++) {
      Collections.shuffle(conditions, random);
      Condition a = conditions.get(0);
      Condition b = pair % 4 == 0 ? not(a) : conditions.get(1);
      if (logic.areDisjoint(a.conjuncts(), b.conjuncts())) {
        disjoint++;
        assertThat(a.isTrue.intersects(b.isTrue)).as("%s, %s", a.node, b.node).isFalse();
      }
      Set<RexNode> union = logic.union(a.conjuncts(), b.conjuncts());
      BitSet either = or(a, b).isTrue;
      if (logic.areEquivalent(union, Set.of())) {
        assertThat(either.cardinality()).as("%s, %s", a.node, b.node).isEqualTo(VALUES * VALUES);
      }
      for (Condition whole : conditions.subList(0, 8)) {
        if (logic.areEquivalent(union, whole.conjuncts())) {
          covers++;
          assertThat(either).as("%s, %s: %s", a.node, b.node, whole.node).isEqualTo(whole.isTrue);
        }
      }
    }
    assertThat(disjoint).isGreaterThan(100);
    assertThat(covers).isGreaterThan(100);
  }

  private Condition condition(int depth) {
    if (depth > 0) {
      Condition a = condition(depth - 1);
      Condition b = condition(depth - 1);
      return switch (random.nextInt(3)) {
        case 0 -> or(a, b);
        case 1 -> not(or(a, b));
        default ->
            new Condition(
                rex.makeCall(SqlStdOperatorTable.AND, a.node, b.node),
                rows(row -> a.isTrue.get(row) && b.isTrue.get(row)),
                rows(row -> a.isFalse.get(row) || b.isFalse.get(row)));
      };
    }
    int column = random.nextInt(2);
    int step = column == 0 ? 1 : VALUES;
    RelDataType type =
        rex.getTypeFactory().createSqlType(column == 0 ? SqlTypeName.BIGINT : SqlTypeName.VARCHAR);
    RexNode value =
        rex.makeInputRef(rex.getTypeFactory().createTypeWithNullability(type, true), column);
    int kind = random.nextInt(COMPARISONS.size() + 1);
    if (kind == 0) {
      return new Condition(
          rex.makeCall(SqlStdOperatorTable.IS_NULL, value),
          rows(row -> row / step % VALUES == 0),
          rows(row -> row / step % VALUES != 0));
    }
    int constant = 2 + random.nextInt(4);
    // The bits of a kind say whether it holds for a lesser, an equal and a greater value.
    IntPredicate holds =
        row -> (kind >> (1 + Integer.signum(row / step % VALUES - constant)) & 1) == 1;
    return new Condition(
        rex.makeCall(
            COMPARISONS.get(kind - 1),
            value,
            column == 0
                ? rex.makeExactLiteral(BigDecimal.valueOf(constant))
                : rex.makeLiteral(TEXTS.get(constant))),
        rows(row -> row / step % VALUES != 0 && holds.test(row)),
        rows(row -> row / step % VALUES != 0 && !holds.test(row)));
  }

  private Condition not(Condition a) {
    return new Condition(
        rex.makeCall(SqlStdOperatorTable.NOT, a.node),
        /* isTrue= */ a.isFalse,
        /* isFalse= */ a.isTrue);
  }

  private Condition or(Condition a, Condition b) {
    return new Condition(
        rex.makeCall(SqlStdOperatorTable.OR, a.node, b.node),
        rows(row -> a.isTrue.get(row) || b.isTrue.get(row)),
        rows(row -> a.isFalse.get(row) && b.isFalse.get(row)));
  }

  private static BitSet rows(IntPredicate test) {
    BitSet rows = new BitSet();
    for (int row = 0; row < VALUES * VALUES; row++) {
      rows.set(row, test.test(row));
    }
    return rows;
  }
}
