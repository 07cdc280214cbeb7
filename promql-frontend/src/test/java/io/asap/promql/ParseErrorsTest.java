package io.asap.promql;

import static io.asap.promql.Queries.FRONTEND;
import static io.asap.promql.Queries.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.workload.InputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParseErrorsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '§',
      textBlock =
          """
          §§ | 1 | unexpected end of the query; expected an expression
          a + | 4 | unexpected end of the query; expected an expression
          a b | 3 | unexpected 'b'; expected an operator or the end of the query
          sum(a | 6 | unexpected end of the query; expected an operator, ',' or ')'
          sum(a,) | 7 | unexpected ')'; expected an expression
          sum by a (x) | 8 | unexpected 'a'; expected '('
          sum by (a b) (x) | 11 | unexpected 'b'; expected ',' or ')'
          sum by (a, $b) (x) | 12 | unexpected '$'; expected a label name or ')'
          x{a="b",, | 9 | unexpected ','; expected a label name or '}'
          sum by (a) | 11 | unexpected end of the query; expected '('
          x{a} | 4 | unexpected '}'; expected '=', '!=', '=~' or '!~'
          x{a=b} | 5 | unexpected 'b'; expected a quoted string
          x{a="b" c="d"} | 9 | unexpected 'c'; expected ',' or '}'
          x{1="b"} | 3 | unexpected '1'; expected a label name or '}'
          x{a="b} | 5 | the string has no closing "
          x[$range] | 3 | unexpected '$'; expected a duration
          x[5m | 5 | unexpected end of the query; expected an operator, ':' or ']'
          x[1.5m] | 3 | '1.5m' is neither a number nor a duration
          x[5M] | 3 | '5M' is neither a number nor a duration
          x[1s1m] | 3 | '1s1m' is not a duration
          x[0] | 3 | a range or step must be at least 1ms
          x[1m/0] | 5 | a duration is divided by zero
          x[300y] | 3 | '300y' is too long
          x offset 1e30 | 3 | a duration must be a number, and at most 292 years
          x @ NaN | 5 | the time after @ is out of range
          x @ now() | 5 | expected a number, start() or end() after @
          1__0 | 1 | '1__0' is neither
          1e999 | 1 | '1e999' is too large a number
          x{a="b\\.c"} | 7 | unknown escape '\\.'
          x{a="\\xff"} | 5 | the string is not valid UTF-8
          x{a=~"(?=b)"} | 6 | '(?=b)' is not an RE2 regular expression
          {a=~".*"} | 1 | a selector needs a metric's name
          x{__name__="y"} | 3 | the metric's name is given twice
          x offset 1m offset 1m | 13 | 'offset' may be given only once
          x offset 1m [5m] | 13 | a range must come before offset and @
          (x)[5m] | 4 | a range must follow a selector
          sum(x) offset 1m | 8 | 'offset' must follow a selector or a subquery
          x[5m][5m:] | 1 | a subquery needs an instant vector, but this is a range vector
          rate(x) | 6 | rate() needs a range vector, but this is an instant vector; add a range
          topk(x) | 1 | topk() takes 2 arguments, but has 1
          topk(NaN, x) | 6 | the k of topk or bottomk must be a number
          Rate(x[1m]) | 1 | unknown function 'Rate'
          x[1m] + 1 | 1 | '+' needs a scalar or an instant vector, but this is a range vector
          -"a" | 2 | a sign needs a scalar or an instant vector, but this is a string
          1 > 2 | 3 | a comparison of two scalars needs bool
          a + bool b | 3 | bool may follow only a comparison
          a and 1 | 7 | 'and' needs an instant vector, but this is a scalar
          a or on (x) group_left b | 3 | 'or' takes no group_left or group_right
          a + on (x) 1 | 12 | vector matching needs an instant vector
          a + on (x) group_left (x) b | 3 | the label 'x' cannot be both
          count_values("", x) | 14 | a name cannot be empty
          label_replace(x, "a", "", "b", "(") | 32 | '(' is not an RE2
          "x" | 1 | the query is only a string
          (x @ end())[5m:] | 4 | @ start() and @ end() are not supported inside a subquery
          histogram_count(x) | 1 | histogram_count() is not supported: it reads native histograms
          limitk by (a) (1, x) | 1 | limitk() is not supported: it is behind Prometheus's feature
          rate(x[5m] anchored) | 12 | 'anchored' is not supported
          a + fill_left(0) b | 5 | 'fill_left' is not supported
          """)
  void errorSaysWhereAndWhy(String query, int column, String message) {
    assertRefused(query, "line 1, column " + column + ": " + message);
  }

  @Test
  void linesAreCounted() {
    assertRefused("sum(\r\n  rate(x[5m])\r\n  ))", "line 3, column 4: unexpected ')'");
  }

  @Test
  void anyMutationOfAQueryIsLoweredOrRefused() {
    List<String> tokens =
        List.of(
            """
            topk by ( a , "b" ) ( 2 , rate ( x { a =~ "b" , c != 'd' } [ 5m * 2 ] offset - 1m ) ) \
            > bool on ( a ) group_left ( c ) - max_over_time ( y [ 1h : 1m ] @ end ( ) ) ^ time ( ) \
            or label_join ( vector ( scalar ( z ) ) , "a" , "" )"""
                .split(" ", -1));
    Random random = new Random(1);
    int lowered = 0;
    for (int i = 0; i < 5000; i++) {
      List<String> mutant = new ArrayList<>(tokens);
      for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
        int at = random.nextInt(mutant.size());
        String other = tokens.get(random.nextInt(tokens.size()));
        mutant.set(at, List.of("", other, other + " " + mutant.get(at)).get(random.nextInt(3)));
      }
      try {
        FRONTEND.lower(String.join(" ", mutant));
        lowered++;
      } catch (InputException e) {
        assertThat(e).hasMessageMatching("line 1, column \\d+: .+");
      }
    }
    assertThat(lowered).isBetween(50, 2500);
  }
}
