package io.asap.data;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Range;
import io.asap.time.Timeline;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimelineTest {
  private static final long DAY = 86_400_000;

  /** Each stretch is its day, and how many rows it has a millisecond apart. */
  @ParameterizedTest
  @CsvSource({
    "0:1000, 0, 0, 0",
    "0:1000 5:1, 0, 0, 1",
    "-20000:1 0:1000 13000:1 27000:1, 0, 0, 2",
    "0:500 300:500, 0, 300, 0",
    "0:500 300:500 400:1, 0, 400, 0",
    "0:1000 30:100, 0, 30, 0",
    "0:2 27000:1, 0, 0, 1",
    "0:5 40:1, 0, 40, 0",
    "0:1 731:1 1461:1, 0, 1461, 0",
    "0:1 27000:1, 0, 27000, 0"
  })
  void setsApartOnlyAFewRowsThatAreFarFromTheRest(
      String stretches, long firstDay, long lastDay, int warned) {
    Places places = new Places();
    long place = places.add("t.csv");
    Timeline timeline = new Timeline();
    for (String stretch : Splitter.on(' ').split(stretches)) {
      List<String> parts = Splitter.on(':').splitToList(stretch);
      for (int row = 0; row < Integer.parseInt(parts.get(1)); row++) {
        timeline.add(Long.parseLong(parts.get(0)) * DAY + row, ++place);
      }
    }
    List<String> warnings = new ArrayList<>();
    Range<Long> usual = timeline.withoutStrays(places::name, warnings::add);
    assertThat(usual.lowerEndpoint() / DAY).isEqualTo(firstDay);
    assertThat(usual.upperEndpoint() / DAY).isEqualTo(lastDay);
    assertThat(warnings).hasSize(warned);
  }
}
