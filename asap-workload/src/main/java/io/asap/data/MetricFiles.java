package io.asap.data;

import io.asap.series.Labels;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A metric in CSV or JSON Lines files, one sample to a row. The other columns are labels.
 *
 * @param labels those of every series, the metric's name among them
 */
public record MetricFiles(
    Labels labels, List<Path> files, String time, String value, Notation notation) {
  private record Known(Labels labels, RepeatedHour order) {}

  public void read(SampleCollector samples, Consumer<String> warnings) {
    try (TextTable text = new TextTable(samples.places(), List.of(time, value), notation)) {
      text.read(files, warnings);
      TextColumn timeColumn = text.declared(time);
      TextColumn valueColumn = text.declared(value);
      TimeParser times = new TimeParser(text, timeColumn, warnings);
      Function<TextRow, @Nullable Double> values =
          new ColumnParser(text, valueColumn, warnings).doubles();
      Map<String, TextColumn> labelColumns = labelColumns(text, timeColumn, valueColumn);

      Map<List<String>, Known> known = new HashMap<>();
      for (TextRow row : text.rows()) {
        List<String> cells = new ArrayList<>(labelColumns.size());
        labelColumns.values().forEach(column -> cells.add(row.text(column)));
        Known series =
            known.computeIfAbsent(
                cells, key -> new Known(labelsOf(labelColumns, row), RepeatedHour.ofSeries()));
        long at = times.parse(row, series.order);
        Double sample = values.apply(row);
        if (sample != null) {
          samples.add(series.labels, at, sample, row.place());
        }
      }
    }
  }

  private Map<String, TextColumn> labelColumns(
      TextTable text, TextColumn timeColumn, TextColumn valueColumn) {
    // Labels are case-sensitive, so a header that was put in capitals is put back.
    boolean recased = !timeColumn.name().equals(time) && !valueColumn.name().equals(value);
    Map<String, TextColumn> columns = new LinkedHashMap<>();
    for (TextColumn column : text.columns()) {
      if (!column.equals(timeColumn) && !column.equals(valueColumn) && column.first().isPresent()) {
        String label = recased ? column.name().toLowerCase(Locale.ROOT) : column.name();
        checkLabel(label, column.place(column.first().orElseThrow().place()));
        columns.put(label, column);
      }
    }
    return columns;
  }

  private void checkLabel(String label, String place) {
    if (label.equals(CsvReader.INDEX)) {
      throw new InputException(place + " would be a label but has no name; name or remove it");
    } else if (labels.containsKey(label)) {
      throw new InputException(place + " is a label that the workload sets too; keep one");
    }
  }

  private Labels labelsOf(Map<String, TextColumn> columns, TextRow row) {
    Map<String, String> all = new HashMap<>(labels);
    columns.forEach((label, column) -> all.put(label, row.text(column)));
    return Labels.copyOf(all);
  }
}
