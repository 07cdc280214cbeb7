package io.asap.data;

import io.asap.input.Quantities;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The sign between a number's whole part and its fraction. The other sign may group thousands. */
public enum DecimalMark {
  POINT('.', ','),
  COMMA(',', '.');

  private final char mark;
  private final char grouping;
  private final Pattern grouped;

  DecimalMark(char mark, char grouping) {
    this.mark = mark;
    this.grouping = grouping;
    this.grouped =
        Pattern.compile("[-+]?[1-9]\\d{0,2}(\\" + grouping + "\\d{3})+(\\" + mark + "\\d+)?");
  }

  /** Returns a number with a point and no grouping, or null if it is none with this mark. */
  @Nullable String plain(String text) {
    if (text.indexOf(grouping) < 0 && Quantities.isNumber(text)) {
      return text;
    }
    // Spreadsheets write a true minus sign, and group with spaces that do not break.
    String plain =
        text.replace('\u2212', '-').replace('\u00A0', grouping).replace('\u202F', grouping);
    if (plain.indexOf(grouping) >= 0) {
      if (!grouped.matcher(plain).matches()) {
        return null;
      }
      plain = plain.replace(String.valueOf(grouping), "");
    }
    plain = plain.replace(mark, '.');
    return Quantities.isNumber(plain) || Quantities.sampleValue(plain) != null ? plain : null;
  }
}
