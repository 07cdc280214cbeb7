package io.asap.data;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.asap.input.Quantities;
import io.asap.workload.InputException;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Reads JSON objects as rows, whether one follows the other or an array holds them. */
final class JsonLinesReader {
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private JsonLinesReader() {}

  static void read(Path file, Reader text, TextTable table) {
    int line = 1;
    try (JsonParser parser = JSON.createParser(text)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        line = parser.currentTokenLocation().getLineNr();
        if (token == JsonToken.START_OBJECT) {
          table.addRow(line, readRow(parser, table, file, line));
          line = 0;
        } else if (token.isScalarValue()) {
          throw new InputException(file + ":" + line + ": a row must be a JSON object, in braces");
        }
      }
    } catch (JsonProcessingException e) {
      // A row that is cut short is noticed only on the next line, so a row's fault is at its start.
      int at = line > 0 || e.getLocation() == null ? line : e.getLocation().getLineNr();
      throw new InputException(
          "%s:%d: invalid JSON: %s; write one whole object on each line"
              .formatted(file, at, e.getOriginalMessage().replaceAll("(?s)\\s*[(:\n].*", "")),
          e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<String> readRow(JsonParser parser, TextTable table, Path file, int line)
      throws IOException {
    List<String> cells = new ArrayList<>();
    BitSet seen = new BitSet();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      TextColumn column = table.column(parser.currentName());
      if (seen.get(column.index())) {
        throw new InputException(
            "%s:%d: column '%s' is given twice; keep one".formatted(file, line, column.name()));
      }
      seen.set(column.index());
      JsonToken token = parser.nextToken();
      if (token == JsonToken.VALUE_NULL) {
        continue;
      }
      String text = token.isStructStart() ? parser.readValueAsTree().toString() : parser.getText();
      if (token.isNumeric()) {
        column.hint(TextColumn.Hint.NUMBERS);
      } else if (token == JsonToken.VALUE_STRING && Quantities.isNumber(text)) {
        column.hint(TextColumn.Hint.STRINGS);
      }
      while (cells.size() <= column.index()) {
        cells.add("");
      }
      cells.set(column.index(), text);
    }
    return cells;
  }
}
