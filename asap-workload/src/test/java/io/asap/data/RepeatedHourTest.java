package io.asap.data;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.asap.series.Labels;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each row's value is its true time in seconds. Oslo's clocks go back at 01:00 UTC. */
class RepeatedHourTest {
  private static final ZoneId OSLO = ZoneId.of("Europe/Oslo");
  private static final Notation LOCAL = new Notation(OSLO, null, null, null);
  private static final long START = Instant.parse("2025-10-25T21:30:00Z").getEpochSecond();

  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({
    "1, false",
    "15, false",
    "30, false",
    "45, false",
    "60, false",
    "1, true",
    "30, true",
    "60, true"
  })
  void tellsThePassesApartByTheOrderOfRows(int minutes, boolean newestFirst) throws IOException {
    List<String> rows = rows(minutes);
    Path file = write(newestFirst ? Lists.reverse(rows) : rows);
    assertThat(
            new TableFiles("t", List.of(file), "ts", Map.of(), LOCAL)
                .read(List.of(), warnings::add)
                .rows())
        .hasSameSizeAs(rows)
        .allSatisfy(row -> assertThat(row[0]).isEqualTo((Long) row[2] * 1000));
    for (SeriesSamples series : series(file)) {
      assertThat(series.times()).hasSize(rows.size() / 2);
      for (int i = 0; i < series.times().length; i++) {
        assertThat(series.times()[i]).isEqualTo((long) (series.values()[i] * 1000));
      }
    }
    assertThat(warnings).isEmpty();
  }

  @Test
  void keepsTwoSamplesThatAreAllThereIs() throws IOException {
    Path file = write(List.of("2025-10-26 02:30,a,1", "2025-10-26 02:30,a,2"));
    assertThat(series(file).get(0).times())
        .containsExactly(
            Instant.parse("2025-10-26T00:30:00Z").toEpochMilli(),
            Instant.parse("2025-10-26T01:30:00Z").toEpochMilli());
  }

  @Test
  void dropsNoSampleOfAShuffledFile() throws IOException {
    List<String> rows = rows(5);
    Collections.shuffle(rows, new Random(1));
    assertThat(series(write(rows)))
        .hasSize(2)
        .allSatisfy(series -> assertThat(series.times()).hasSize(rows.size() / 2));
  }

  private static List<String> rows(int minutes) {
    List<String> rows = new ArrayList<>();
    for (long time = START; time <= START + 6 * 3600; time += minutes * 60L) {
      for (String job : List.of("a", "b")) {
        rows.add(
            Instant.ofEpochSecond(time).atZone(OSLO).toLocalDateTime() + "," + job + "," + time);
      }
    }
    return rows;
  }

  private Path write(List<String> rows) throws IOException {
    return Files.writeString(folder.resolve("t.csv"), "ts,job,x\n" + String.join("\n", rows));
  }

  private List<SeriesSamples> series(Path file) {
    SampleCollector samples = new SampleCollector();
    new MetricFiles(Labels.of(Labels.NAME, "m"), List.of(file), "ts", "x", LOCAL)
        .read(samples, warnings::add);
    return samples.finish(warnings::add).series();
  }
}
