package io.asap.data;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeSorterTest {
  /** The last has over 64 runs, so it is merged twice, and is large enough to go to disk. */
  @ParameterizedTest
  @CsvSource({"0, 1", "1, 1", "5000, 1", "5000, 20", "5000, 900", "200000, 100000"})
  void keepsEveryRowAndTheOrderOfEqualTimes(int count, int disorder) {
    Random random = new Random(count + disorder);
    TimeSorter<Sample> sorter = new TimeSorter<>(Sample.CODEC, 20_000);
    List<Sample> expected = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Sample sample = new Sample(i % 7, i / 4 - random.nextInt(disorder), random.nextDouble(), i);
      sorter.add(sample);
      expected.add(sample);
    }
    expected.sort(Comparator.comparingLong(Sample::time));
    assertThat(ImmutableList.copyOf(sorter.finish())).isEqualTo(expected);
  }
}
