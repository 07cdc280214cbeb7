package io.asap.accuracy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GuaranteeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          EXACT     | 0       | 0       | exact
          RELATIVE  | 0.01    | 0.01    | within 1%, 99 times in 100
          RELATIVE  | 0.07    | 0       | within 7%, always
          RELATIVE  | 0.01111 | 0.01201 | within 1.12%, 987 times in 1,000
          ABSOLUTE  | 500     | 0.1     | within ±500, 90 times in 100
          RANK      | 0.005   | 1e-6    | within 0.5% in rank, 999,999 times in 1,000,000
          FREQUENCY | 0.001   | 1e-30   | within 0.1% of the total, 999,999,999 times in 1,000,000,000
          """)
  void itsWordsPromiseNoMoreThanItsNumbers(
      ErrorMetric metric, double error, double failureProbability, String words) {
    assertThat(new Guarantee(metric, error, failureProbability).inWords()).isEqualTo(words);
  }
}
