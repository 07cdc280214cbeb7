package io.asap.tests.importer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Iterables;
import io.asap.engine.Engine;
import io.asap.engine.QueryStatus;
import io.asap.time.Schedule;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueryLogImporterTest extends ImporterFixture {
  private static final Instant NOON = Instant.parse("2024-01-01T12:00:00Z");

  private static String entry(String query, long endMillis, long rangeMillis, int step) {
    Instant end = NOON.plusMillis(endMillis);
    return "{\"params\":{\"query\":\"%s\",\"start\":\"%s\",\"end\":\"%s\",\"step\":%d},\"ts\":\"%s\"}\n"
        .formatted(query, end.minusMillis(rangeMillis), end, step, end);
  }

  private static String instants(String query, long... times) {
    return Arrays.stream(times).mapToObj(time -> entry(query, time, 0, 0)).collect(joining());
  }

  private Schedule scheduleOf(String log) {
    return Iterables.getOnlyElement(load(log).workload().queries()).schedule();
  }

  @Test
  void aRuleKeepsItsIntervalAndPhaseDespiteAGap() {
    Schedule schedule = scheduleOf(instants("up", 1234, 46_234, 181_234, 91_234));
    assertThat(schedule.grid())
        .isEqualTo(Schedule.every(45_000, NOON.toEpochMilli() + 1234).grid());
    assertThat(schedule.anyTime()).isTrue();
  }

  @Test
  void jitterIsRoundedAway() {
    assertThat(scheduleOf(instants("up", 10, 30_600, 61_300, 90_100)))
        .hasToString("every 30s, any time");
  }

  @Test
  void aGraphHasItsStepAndRangeAndIsPricedByItsRepeats() {
    Schedule schedule =
        scheduleOf(entry("up", 0, 3_600_000, 60) + entry("up", 120_000, 3_600_000, 60));
    assertThat(schedule).hasToString("every 1m, history 1h, any time");
    assertThat(schedule.perSecond()).isCloseTo(61 / 120.0, within(1e-12));
  }

  @Test
  void aOneOffIsAskedAtItsTime() {
    assertThat(scheduleOf(instants("up", 0, 0))).isEqualTo(Schedule.once(NOON.toEpochMilli()));
  }

  @Test
  void namesDoNotDependOnTheRestOfTheLog() {
    String line = instants("sum by (job) (rate(hits[5m]))", 0);
    String name = load(line).statuses().get(0).name();
    assertThat(name).matches("hits-[0-9a-f]{6}");
    assertThat(load(instants("hits", 0) + line).statuses().get(1).name()).isEqualTo(name);
  }

  @Test
  void aLogMayBeAnArrayOrIndented() {
    String log = instants("up", 0, 45_000, 90_000);
    String indented = log.replace("{", "{\n  ");
    String array = "[\n" + log.strip().replace("\n", ",\n") + "\n]";
    for (String saved : List.of(indented, array, array.replace("\n", ""))) {
      assertThat(scheduleOf(saved)).as(saved).isEqualTo(scheduleOf(log));
      assertThat(load(saved).warnings()).isEmpty();
    }
    Engine cut = load(array.substring(0, array.length() - 20));
    assertThat(outcomes(cut)).containsExactly("planned");
    assertThat(cut.warnings()).singleElement().asString().contains("file:4: invalid JSON");
  }

  @Test
  void entriesThatFailedAreLeftOut() {
    String failed =
        instants("up", 7_000).replace("\"ts\"", "\"error\":\"query timed out\",\"ts\"")
            + instants("big", 0, 60_000).replace("\"ts\"", "\"error\":{},\"ts\"");
    String log = failed + instants("up", 0, 45_000, 90_000);
    assertThat(scheduleOf(log)).isEqualTo(scheduleOf(instants("up", 0, 45_000, 90_000)));
    assertThat(load(log).warnings()).singleElement().asString().contains("file:1: ", "failed: 3");
  }

  @Test
  void tornLinesAreCountedAndBadQueriesRefused() {
    Engine engine =
        load("ams\":{}}\n\n" + instants("up", 0) + instants("up +", 0) + "{\"params\":{\"que");
    assertThat(engine.statuses())
        .map(QueryStatus::outcome)
        .containsExactly(QueryStatus.Outcome.PLANNED, QueryStatus.Outcome.REFUSED);
    assertThat(engine.warnings()).singleElement().asString().contains("file:1: ", "passed over: 2");
  }
}
