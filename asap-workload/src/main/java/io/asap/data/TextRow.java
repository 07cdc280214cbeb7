package io.asap.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import java.util.Arrays;
import java.util.List;

/**
 * A row before its cells have types.
 *
 * @param place as {@link Places} numbers it
 * @param cells by column; those past the end are empty
 */
record TextRow(long place, List<String> cells) {
  static final Spool.Codec<TextRow> CODEC = new Spool.Codec<>(TextRow::write, TextRow::read);

  String text(TextColumn column) {
    return column.index() < cells.size() ? cells.get(column.index()) : "";
  }

  private void write(Encoder out) {
    out.writeLong(place);
    out.writeEach(cells, cell -> out.writeBytes(cell.getBytes(UTF_8)));
  }

  private static TextRow read(Decoder in) {
    long place = in.readLong();
    String[] cells = new String[in.readInt()];
    Arrays.setAll(cells, column -> new String(in.readBytes(), UTF_8));
    return new TextRow(place, Arrays.asList(cells));
  }
}
