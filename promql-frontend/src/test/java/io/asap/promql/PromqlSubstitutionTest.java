package io.asap.promql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PromqlSubstitutionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          sum(a); R * 1
          sum(a) > 2 or sum(b); R * 1 > 2 or sum(b)
          sum(a) / sum(b) + sum(a); R / sum(b) + R
          sum(a) atan2 2; R * 1 atan2 2
          sum(a) / on (__name__) b; R * 1 / on (__name__) b
          b * on () group_left (__name__) sum(a); b * on () group_left (__name__) (R * 1)
          max without (b) (sum(a)); max without (b) (R)
          max by (__name__) (sum(a)); max by (__name__) (R * 1)
          topk(1, sum(a)); topk(1, R * 1)
          -timestamp(sum(a)); -timestamp(R * 1)
          max_over_time(sum(a)[1h:2m]); max_over_time(sum(a)[1h:2m])
          sum(a offset 1m); sum(a offset 1m)
          """)
  void aRecordedPartIsReadWithoutItsName(String query, String expected) {
    assertThat(substitute(query, "sum(a)")).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "and on (p) b",
        "unless on () b",
        "* on (p) group_left () (b == 1)",
        "* on (p) group_left () max by (p) (b == 1)",
        "* on (c, p) group_left () group by (c, p) (b)"
      })
  void aJoinThatFiltersIsReadBelowAnAggregation(String join) {
    assertThat(substitute("sum(avg by (c, p) (a) " + join + ")", "a " + join))
        .isEqualTo("sum(avg by (c, p) (R))");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          max by (c) (a); and on (p) b
          max without (p) (a); and on (p) b
          max by (p) (a); and ignoring (p) b
          max by (p) (a); and b
          max by (p) (a); or on (p) b
          topk by (p) (1, a); and on (p) b
          max by (__name__, p) (a); * on (p) group_left () (b == 1)
          max by (c, p) (a); * on (p) (b == 1)
          max by (c, p) (a); * on (p) group_right () (b == 1)
          max by (c, p) (a); * on (p) group_left (n) (b == 1)
          max by (c, p) (a); + on (p) group_left () (b == 1)
          max by (c, p) (a); * on (p) group_left () b
          max by (c, p) (a); * on (p) group_left () (b == -1)
          max by (c, p) (a); * on (p) group_left () (b >= 1)
          count by (c, p) (a); * on (p) group_left () (b == bool 1)
          count by (c, p) (a); * on (p) group_left () sum by (p) (b == 1)
          """)
  void noOtherJoinIs(String aggregation, String join) {
    String query = aggregation + " " + join;

    assertThat(substitute(query, "a " + join)).isEqualTo(query);
  }

  private static String substitute(String query, String recorded) {
    return new PromqlSubstitution(
            PromqlOptions.DEFAULT, part -> Optional.of("R").filter(any -> part.equals(recorded)))
        .apply(query);
  }
}
