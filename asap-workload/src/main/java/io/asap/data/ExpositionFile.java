package io.asap.data;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import io.asap.input.Quantities;
import io.asap.input.TextFiles;
import io.asap.input.Times;
import io.asap.series.Labels;
import io.asap.workload.InputException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Samples in Prometheus's text format or in OpenMetrics.
 *
 * @param labels added to every series that does not have them
 * @param at the time of samples that state none; if null, the minute the file was last changed
 */
public record ExpositionFile(Path file, Labels labels, @Nullable Long at) {
  private static final Splitter FIELDS = Splitter.on(CharMatcher.anyOf(" \t")).omitEmptyStrings();

  public void read(SampleCollector samples, Consumer<String> warnings) {
    long start = samples.places().add(file.toString());
    // Only its last line tells OpenMetrics from the other format, so the lines wait until then.
    try (ScratchFile scratch = new ScratchFile();
        BufferedReader text = TextFiles.open(file)) {
      Spool<TextRow> lines = new Spool<>(scratch, TextRow.CODEC);
      Times.Unit unit = Times.Unit.MS;
      long place = start;
      for (String read = text.readLine(); read != null; read = text.readLine()) {
        String line = CharMatcher.whitespace().trimFrom(read);
        place++;
        if (line.equals("# EOF")) {
          unit = Times.Unit.S;
        } else if (!line.isEmpty() && !line.startsWith("#")) {
          lines.add(new TextRow(place, List.of(line)));
        }
      }
      lines.flush();
      parse(lines, new Clock(unit), samples, warnings);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void parse(
      Iterable<TextRow> lines, Clock clock, SampleCollector samples, Consumer<String> warnings) {
    Supplier<Long> scrapeTime = Suppliers.memoize(() -> scrapeTime(warnings));
    Map<String, Labels> known = new HashMap<>();
    for (TextRow row : lines) {
      String line = row.cells().get(0);
      try {
        int end = SeriesText.end(line);
        Labels series =
            known.computeIfAbsent(line.substring(0, end), key -> SeriesText.parse(key, labels));
        int exemplar = line.indexOf('#', end);
        List<String> fields =
            FIELDS.splitToList(line.substring(end, exemplar < 0 ? line.length() : exemplar));
        Double value = fields.isEmpty() ? null : Quantities.sampleValue(fields.get(0));
        if (value == null || fields.size() > 2) {
          throw new InputException(SeriesText.EXPECTED);
        }
        long time = fields.size() == 1 ? scrapeTime.get() : clock.millis(fields.get(1));
        samples.add(series, time, value, row.place());
      } catch (InputException e) {
        throw e.at(samples.places().name(row.place()));
      }
    }
  }

  private long scrapeTime(Consumer<String> warnings) {
    if (at != null) {
      return at;
    }
    long time = file.toFile().lastModified() / 60_000 * 60_000;
    warnings.accept(
        "%s: samples with no time are placed at %s, when the file was last changed; 'at' sets it"
            .formatted(file, Instant.ofEpochMilli(time)));
    return time;
  }

  /**
   * Reads one file's times. The formats differ in their unit and files are often labelled as the
   * other one, so a count is read in the unit that makes it recent, unless the file counts from 0.
   */
  private static final class Clock {
    private final Times.Unit formatUnit;
    private boolean countsFromZero;
    private boolean hasOtherUnit;

    Clock(Times.Unit formatUnit) {
      this.formatUnit = formatUnit;
    }

    long millis(String count) {
      Times.Unit recent = Times.Unit.of(Quantities.number(count)).orElse(null);
      countsFromZero |= recent == null;
      if (countsFromZero && hasOtherUnit) {
        throw new InputException(
            "the time %s cannot be in the unit of the earlier ones; write all in epoch %s"
                .formatted(count, formatUnit == Times.Unit.S ? "seconds" : "milliseconds"));
      }
      Times.Unit unit = recent == null || countsFromZero ? formatUnit : recent;
      hasOtherUnit |= unit != formatUnit;
      return unit.toMillis(count);
    }
  }
}
