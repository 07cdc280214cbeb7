package io.asap.data;

import io.asap.series.Labels;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A metric in CSV or JSON Lines files, one sample to a row. The other columns are labels.
 *
 * @param labels those of every series, the metric's name among them
 */
public record MetricFiles(
    Labels labels, List<Path> files, String time, String value, Notation notation) {

  public void read(SampleCollector samples, Consumer<String> warnings) {
    TextTable text = TextTable.read(files, List.of(time, value), warnings);
    TextColumn timeColumn = text.declared(time);
    TextColumn valueColumn = text.declared(value);
    long[] times = new ColumnParser(timeColumn, notation, warnings).eventTimes(text.size());
    IntFunction<@Nullable Double> values =
        new ColumnParser(valueColumn, notation, warnings).doubles();

    // Labels are case-sensitive, so a header that was put in capitals is put back.
    boolean recased = !timeColumn.name().equals(time) && !valueColumn.name().equals(value);
    Map<String, TextColumn> labelColumns = new LinkedHashMap<>();
    for (TextColumn column : text.columns()) {
      if (!column.equals(timeColumn)
          && !column.equals(valueColumn)
          && !column.distinct().isEmpty()) {
        String label = recased ? column.name().toLowerCase(Locale.ROOT) : column.name();
        checkLabel(label, column);
        labelColumns.put(label, column);
      }
    }

    Map<List<String>, Labels> series = new HashMap<>();
    for (int i = 0; i < text.size(); i++) {
      int row = i;
      Double sample = values.apply(row);
      if (sample != null) {
        List<String> cells =
            labelColumns.values().stream().map(column -> column.text(row)).toList();
        samples.add(
            series.computeIfAbsent(cells, key -> labelsOf(labelColumns, row)), times[row], sample);
      }
    }
  }

  private void checkLabel(String label, TextColumn column) {
    String place = column.place(column.distinct().get(0));
    if (label.equals(CsvReader.unnamed(0))) {
      throw new InputException(place + " would be a label but has no name; name or remove it");
    } else if (labels.containsKey(label)) {
      throw new InputException(place + " is a label that the workload sets too; keep one");
    }
  }

  private Labels labelsOf(Map<String, TextColumn> columns, int row) {
    Map<String, String> all = new HashMap<>(labels);
    columns.forEach((label, column) -> all.put(label, column.text(row)));
    return Labels.copyOf(all);
  }
}
