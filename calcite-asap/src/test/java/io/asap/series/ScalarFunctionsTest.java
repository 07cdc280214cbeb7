package io.asap.series;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.function.JavaFunction;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The corners of PromQL's scalar functions that Prometheus's scripts leave out. */
class ScalarFunctionsTest {
  private static final double INFINITY = Double.POSITIVE_INFINITY;

  @ParameterizedTest
  @CsvSource({
    "log2, 536870912, 29",
    "log2, 0, -Infinity",
    "ln, -1, NaN",
    "asinh, -Infinity, -Infinity",
    "asinh, 1e-20, 1e-20",
    "acosh, 1, 0",
    "acosh, -5, NaN",
    "atanh, 1, Infinity",
    "atanh, 2, NaN"
  })
  void unary(String name, double argument, Double expected) {
    assertThat(call(FloatFunctions.UNARY.get(name), argument)).isEqualTo(expected);
  }

  @Test
  void infinityWinsOverNanInAClamp() {
    assertThat(call(FloatFunctions.GREATEST, Double.NaN, INFINITY)).isEqualTo(INFINITY);
    assertThat((Double) call(FloatFunctions.GREATEST, Double.NaN, 1.0)).isNaN();
  }

  @Test
  void valueThatIsNoDateGivesNan() {
    assertThat(call(CalendarFunctions.FIELDS.get("year"), -1.0)).isEqualTo(1969.0);
    assertThat((Double) call(CalendarFunctions.FIELDS.get("year"), 1e300)).isNaN();
  }

  @ParameterizedTest
  @CsvSource({
    "100, 100",
    "-0.0, -0",
    "1e-7, 0.0000001",
    "2e23, 200000000000000000000000",
    "0.30000000000000004, 0.30000000000000004",
    "0x1p-24, 0.00000005960464477539063",
    "Infinity, +Inf"
  })
  void valuesAreWrittenAsPrometheusDoes(double value, String text) {
    assertThat(FloatText.format(value)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"+Inf, Infinity", "inf, Infinity", "1e3, 1000", "1d,", "' 1',", "'',"})
  void bucketBounds(String label, Double bound) {
    assertThat(call(HistogramFunctions.BOUND, Labels.of("le", label))).isEqualTo(bound);
  }

  @ParameterizedTest
  @CsvSource({
    "$1-$2, a-b",
    "$0, a:b",
    "${1}x, ax",
    "$1x, ''",
    "$tail, b",
    "$3$9.$01, .",
    "$$1, $1",
    "${1 $, ${1 $"
  })
  void replacementsExpandAsInGo(String template, String expected) {
    Labels labels = Labels.of("from", "a:b", "to", "old");
    assertThat(
            call(RelabelFunctions.REPLACE, labels, "to", template, "from", "(.):(?P<tail>.)(c)?"))
        .isEqualTo(Labels.of("from", "a:b", "to", expected));
  }

  @Test
  void quantileRanksNanFirst() {
    List<List<Double>> rows = Stream.of(3.0, Double.NaN, 1.0).map(List::of).toList();
    assertThat(call(RankFunctions.QUANTILE, rows, 0.75)).isEqualTo(2.0);
    assertThat((Double) call(RankFunctions.QUANTILE, rows, 0.25)).isNaN();
    assertThat(call(RankFunctions.QUANTILE, rows, -1.0)).isEqualTo(-INFINITY);
  }

  private static Object call(JavaFunction function, Object... arguments) {
    return function.bind(List.of(arguments)).apply(arguments);
  }
}
