package io.asap.cost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.commons.math3.random.Well19937c;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the predicted number of values in some rows to that in real draws. */
class CardinalityTest {
  @ParameterizedTest
  @CsvSource({"100000,1,3000", "100000,1,180000", "5000,0.5,5000", "1000000,1.5,100000"})
  void skewThinsTheValuesThatOccur(int count, double skew, int rows) {
    int[] draws = new ZipfDistribution(new Well19937c(1), count, skew).sample(rows);
    double occurring = (double) IntStream.of(draws).distinct().count();
    double withoutSkew = count * (1 - Math.pow(1 - 1.0 / count, rows));

    assertThat(withoutSkew * new Cardinality(count, skew).thinning(rows))
        .isCloseTo(occurring, withinPercentage(5));
    assertThat(Cardinality.fitted(count, rows, occurring).skew()).isCloseTo(skew, within(0.05));
  }

  @Test
  void valuesThatAllOccurHaveNoSkew() {
    assertThat(Cardinality.fitted(20, 5000, 20).skew()).isZero();
    assertThat(Cardinality.fitted(1, 5000, 1).skew()).isZero();
  }
}
