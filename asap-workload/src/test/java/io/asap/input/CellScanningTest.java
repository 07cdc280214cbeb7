package io.asap.input;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The numbers and times of a file's cells, against the JDK's parsers. */
final class CellScanningTest {
  private static final ZoneId OSLO = ZoneId.of("Europe/Oslo");

  private final Random random = new Random(1);

  @Test
  void aNumberIsWhatBigDecimalReads() {
    String alphabet = "0179..--+eE x";
    for (int i = 0; i < 20_000; i++) {
      StringBuilder text = new StringBuilder();
      random
          .ints(random.nextInt(7), 0, alphabet.length())
          .forEach(at -> text.append(alphabet.charAt(at)));
      assertThat(Quantities.isNumber(text.toString()))
          .as("'%s'", text)
          .isEqualTo(isDecimal(text.toString()));
    }
  }

  private static boolean isDecimal(String text) {
    try {
      return new BigDecimal(text).precision() > 0;
    } catch (NumberFormatException e) {
      return false;
    }
  }

  @Test
  void aTimeIsCutToMillisecondsAndIsInTheZoneUnlessItNamesOne() {
    for (int i = 0; i < 5_000; i++) {
      long unit = (long) Math.pow(10, random.nextInt(10));
      LocalDateTime time =
          LocalDateTime.ofInstant(
              Instant.ofEpochSecond(random.nextInt(), random.nextInt(1_000_000_000) / unit * unit),
              ZoneOffset.UTC);
      String text =
          DateTimeFormatter.ISO_LOCAL_DATE_TIME
              .format(time)
              .replace('T', random.nextBoolean() ? 'T' : ' ');
      LocalDateTime cut = time.truncatedTo(ChronoUnit.MILLIS);
      assertThat(Times.iso(text, OSLO)).as(text).isEqualTo(cut.atZone(OSLO));
      assertThat(Times.iso(text + "Z", OSLO)).as(text).isEqualTo(cut.atZone(ZoneOffset.UTC));
      assertThat(Times.iso(text + "+03", OSLO))
          .as(text)
          .isEqualTo(cut.atZone(ZoneOffset.ofHours(3)));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2025-02-30 00:00:00",
        "2025-03-01 24:00:00",
        "2025-03-01 00:00:00.",
        "2025-03-01 00:00:00Zx",
        "2025-03-01 00:0x:00",
        "2025-03-01_00:00:00"
      })
  void whatIsNearlyATimeIsNone(String text) {
    assertThat(Times.iso(text, OSLO)).isNull();
  }
}
