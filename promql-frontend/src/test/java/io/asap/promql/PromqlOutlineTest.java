package io.asap.promql;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.series.LabelMatcher;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PromqlOutlineTest {
  private static Optional<Map<LabelMatcher, LabelMatcher>> binding(String known, String asked) {
    PromqlOutline first = PromqlOutline.of(known).orElseThrow();
    PromqlOutline second = PromqlOutline.of(asked).orElseThrow();
    assertThat(second.outline()).isEqualTo(first.outline());
    return first.bindingTo(second);
  }

  @Test
  void onlyTheValuesOfMatchersLeaveTheOutline() {
    assertThat(PromqlOutline.of("count_values(\"a=\", {__name__=\"x\", b !~ \"c\\\\.\\\"\"})"))
        .contains(
            new PromqlOutline(
                "count_values(\"a=\", {__name__=\"x\", b !~ \"\"})",
                List.of(new LabelMatcher("b", "!~", "c\\.\""))));
  }

  @Test
  void whatOnlyTheParserCanReadHasNoOutline() {
    for (String text :
        List.of(
            "x{a='\"'}",
            "x{a=`b`}",
            "x # {a=\"b\"}",
            "x{a=\"\\x41\"}",
            "x{a=\"b",
            "x{a=\"b\\",
            "x{a=\"\n\"}",
            "x{\"a\"=\"b\"}",
            "absent(x{a=\"b\"})")) {
      assertThat(PromqlOutline.of(text)).as(text).isEmpty();
    }
  }

  @Test
  void aBindingHasTheMatchersThatChange() {
    assertThat(binding("x{a=\"1\",b=\"2\"} / y{a=\"1\"}", "x{a=\"3\",b=\"2\"} / y{a=\"3\"}"))
        .contains(Map.of(new LabelMatcher("a", "=", "1"), new LabelMatcher("a", "=", "3")));
  }

  @Test
  void matchersThatPartMeetOrAreInvalidHaveNoBinding() {
    assertThat(binding("x{a=\"1\"} / y{a=\"1\"}", "x{a=\"1\"} / y{a=\"2\"}")).isEmpty();
    assertThat(binding("x{a=\"1\"} / y{a=\"1\"}", "x{a=\"2\"} / y{a=\"3\"}")).isEmpty();
    assertThat(binding("x{a!=\"1\",a!=\"2\"}", "x{a!=\"2\",a!=\"2\"}")).isEmpty();
    assertThat(binding("x{a=~\"1\"}", "x{a=~\"(\"}")).isEmpty();
  }
}
