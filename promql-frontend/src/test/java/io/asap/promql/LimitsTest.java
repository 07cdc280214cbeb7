package io.asap.promql;

import static io.asap.promql.Queries.FRONTEND;
import static io.asap.promql.Queries.assertRefused;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitsTest {
  @ParameterizedTest
  @CsvSource({
    "'', '(', x, ')', ''",
    "'', -, x, '', ''",
    "'', abs(, x, ), ''",
    "'', '', x, +x, ''",
    "'', x^, x, '', ''",
    "'', '', x, ' or x', ''",
    "x[, (, 1, ), ]",
    "x[, '', 1, +1, ]",
    "'x{a=~\"', (, b, ), '\"}'"
  })
  void nestingIsLimited(String prefix, String open, String core, String close, String suffix) {
    IntFunction<String> nested = n -> prefix + open.repeat(n) + core + close.repeat(n) + suffix;
    assertThat(FRONTEND.lower(nested.apply(Limits.DEPTH - 2))).isNotNull();
    assertRefused(nested.apply(Limits.DEPTH + 1), "more than 128 deep");
    assertRefused(nested.apply(15_000), "more than 128 deep");
  }

  @Test
  void lengthIsLimited() {
    assertThat(FRONTEND.lower("x".repeat(Limits.LENGTH))).isNotNull();
    assertRefused("x".repeat(Limits.LENGTH + 1), "100001 characters; the limit is 100000");
  }

  @Test
  void regularExpressionsAreLimited() {
    String hosts = IntStream.range(0, 2900).mapToObj(i -> i + "-host").collect(joining("|"));
    assertThat(FRONTEND.lower("x{a=~'" + hosts + "'}")).isNotNull();
    assertThat(FRONTEND.lower("x{a=~'" + "a?".repeat(Regexes.MAX_BRANCHES) + "'}")).isNotNull();
    assertThat(FRONTEND.lower("x{a=~`" + "[(|]\\(".repeat(5000) + "`}")).isNotNull();
    assertThat(FRONTEND.lower("x{a=~'[" + "a".repeat(50_000) + "]'}")).isNotNull();
    assertRefused("x{a=~'" + "a?".repeat(40_000) + "'}", "too large");
    assertRefused("x{a=~'((a{1000}){1000}){1000}'}", "too large");
  }

  @Test
  void subqueryStepsAreLimited() {
    assertRefused("x[1y:1ms]", "more than 10000000 steps");
    assertRefused("max_over_time(x[1d:1s])[1d:1s]", "more than 10000000 steps");
  }

  @Test
  void chainOfOrGrowsLinearly() {
    assertThat(distinctNodes("x" + " or x".repeat(100)))
        .isLessThan(11 * distinctNodes("x" + " or x".repeat(10)));
  }

  @Test
  void operandThatDoublesAtEachLevelIsRefused() {
    assertRefused("abs(".repeat(40) + "x" + " or x)".repeat(40), "relational operators");
  }

  private static int distinctNodes(String query) {
    Set<RelNode> seen = Sets.newIdentityHashSet();
    Deque<RelNode> pending = new ArrayDeque<>(List.of(FRONTEND.lower(query)));
    while (!pending.isEmpty()) {
      pending.pop().getInputs().stream().filter(seen::add).forEach(pending::push);
    }
    return seen.size();
  }
}
