package io.asap.promql;

import static io.asap.promql.Queries.FRONTEND;
import static io.asap.promql.Queries.plan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.asap.workload.InputException;
import java.time.Duration;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexLiteral;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SyntaxTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          1_000.5e-1, 100.05
          .5, 0.5
          5., 5
          0x1F, 31
          0X_a_b, 171
          0x1e+3, 33
          0755, 493
          089, 89
          1h30m, 5400
          1y1w1d1h1m1s1ms, 32230861.001
          -iNf, -Infinity
          nan, NaN
          -0, -0.0
          0 / 0, NaN
          1 + 2 * 3, 7
          10 - 2 - 3, 5
          2 ^ 3 ^ 2, 512
          -2 ^ 2, -4
          2 ^ -1 * 4, 2
          -7 % 4, -3
          1 ^ NaN, 1
          0 atan2 1 + 1, 1
          1 + 1 == bool 2, 1
          NaN == bool NaN, 0
          """)
  void constantsFoldToOneLiteral(String query, double value) {
    RexLiteral literal = (RexLiteral) ((Project) FRONTEND.lower(query)).getProjects().get(1);
    assertThat(literal.getValueAs(Double.class)).isEqualByComparingTo(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '§',
      textBlock =
          """
          a or b and c unless d > e + f * g ^ h; a or ((b and c) unless (d > (e + (f * (g ^ h)))))
          -a * b; (-a) * b
          SUM(x) BY (a,); sum by (a) (x)
          sum by ("a", 'b') (x); sum by (b, a) (x)
          {"x", "a"="b",}; x{a="b"}
          {__name__="x"}; x{}
          sum; {"sum"}
          sum{by="on"} + offset; {"sum", "by"="on"} + {"offset"}
          or or and; {"or"} or {"and"}
          a + fill; a + {"fill"}
          rate; {"rate"}
          a:b:c + :d; {"a:b:c"} + {":d"}
          x{nan="1", bool="2"}; x{"nan"="1", "bool"="2"}
          sum by (group_left, count) (x); sum by ("group_left", "count") (x)
          a * on (x) group_left (y) -b; a * on (x) group_left (y) (-b)
          a * on (x) group_left b; a * on (x) group_left () b
          x[90]; x[1m30s]
          x[1.001]; x[1s1ms]
          x[1.0019]; x[1s1ms]
          x[2 * (1m + 30s):60 / 2]; x[3m:30s]
          x[max_of(step(), 5m)]; x[5m]
          x offset -(1m + 1m); x offset -2m
          x offset 1m + 1; (x offset 1m) + 1
          x @ 1m offset 5; x offset 5s @ 60
          timestamp((x)); timestamp(x)
          """)
  void spellingsOfOneQueryAgree(String query, String same) {
    assertThat(plan(query)).isEqualTo(plan(same));
  }

  @Test
  void commentsAreSkippedExceptInStrings() {
    assertThat(plan("# a\r\nx{a='#'} # b\n[5m # c\n] # d")).isEqualTo(plan("x{a='\\x23'}[5m]"));
  }

  @Test
  void stringsTakeGosEscapes() {
    assertThat(text("\"\\a\\b\\f\\n\\r\\t\\v\\\\\\\"'\"")).isEqualTo("\007\b\f\n\r\t\013\\\"'");
    assertThat(text("'\\'\\101\\x41\\u00e9\\U0001F600\\xc3\\xa9'")).isEqualTo("'AAé😀é");
    assertThat(text("`\\d\n\"`")).isEqualTo("\\d\n\"");
    assertThat(text("'日本 '")).isEqualTo("日本 ");
  }

  @Test
  void durations() {
    assertThat(PromqlDurations.parseMillis("0")).isZero();
    assertThat(PromqlDurations.parseMillis("1m5ms")).isEqualTo(60_005);
    assertThat(PromqlDurations.parseMillis("2w")).isEqualTo(Duration.ofDays(14).toMillis());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "5", "1.5h", "-1m", "1m1h", "1m1m", "5M", " 5m", "293y"})
  void badDurations(String text) {
    assertThatThrownBy(() -> PromqlDurations.parseMillis(text))
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith("'" + text + "' is ");
  }

  private static String text(String query) {
    return RexLiteral.stringValue(((Project) FRONTEND.translate(query).rel()).getProjects().get(1));
  }
}
