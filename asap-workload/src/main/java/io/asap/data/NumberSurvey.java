package io.asap.data;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Longs;
import io.asap.input.Quantities;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Learns from a column's cells, one at a time, whether they are numbers and with which mark. */
final class NumberSurvey {
  private static final List<DecimalMark> MARKS = List.of(DecimalMark.values());
  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');
  private static final CharMatcher WHOLE = DIGIT.or(CharMatcher.anyOf("+-")).precomputed();

  /** A phone number, or a code such as 12E3. No program writes a number with such an exponent. */
  private static final Pattern LIKELY_CODE = Pattern.compile("\\+\\d{7,}|\\d+E\\d+|\\d\\d+e\\d+");

  /**
   * A number with a currency, a percent sign or a unit, or the error of a spreadsheet's formula.
   */
  private static final Pattern DRESSED_NUMBER =
      Pattern.compile(
          "[-+(']?[$€£]?\\h?-?\\d++([,'’\\h]\\d++)*+([.,]\\d++)?(\\h?[%$€£)-]|\\h\\pL{1,3})?|#[A-Z/0]+[!?]");

  private final Map<DecimalMark, Cell> firstOdd = new EnumMap<>(DecimalMark.class);
  private final Set<DecimalMark> withFractions = EnumSet.noneOf(DecimalMark.class);
  private @Nullable Cell firstWithComma;
  private @Nullable Cell firstWithPoint;
  private boolean hasCode;
  private boolean hasLikelyCode;
  private boolean hasNegative;
  private long cells;
  private long numberLike;

  void observe(String text, long place) {
    cells++;
    if (DIGIT.matchesAllOf(text)) {
      numberLike++;
      hasCode = hasCode || hasLeadingZero(text) || isTooLong(text);
      return;
    }
    if (firstWithComma == null && text.indexOf(',') >= 0) {
      firstWithComma = new Cell(text, place);
    }
    if (firstWithPoint == null && text.indexOf('.') >= 0) {
      firstWithPoint = new Cell(text, place);
    }
    boolean number = false;
    for (DecimalMark mark : MARKS) {
      number |= !firstOdd.containsKey(mark) && read(mark, text, place);
    }
    if (number) {
      hasCode = hasCode || hasLeadingZero(text) || isTooLong(text);
      hasNegative = hasNegative || text.charAt(0) == '-';
      hasLikelyCode = hasLikelyCode || (mayHaveCodes() && LIKELY_CODE.matcher(text).matches());
    }
    if (number || Quantities.isNumber(text) || isDressed(text)) {
      numberLike++;
    }
  }

  /** Most other text starts with a letter or is a time, and so is spared the pattern. */
  private static boolean isDressed(String text) {
    return !Character.isLetter(text.charAt(0))
        && text.indexOf(':') < 0
        && (text.charAt(0) == '#' || DIGIT.matchesAnyOf(text))
        && DRESSED_NUMBER.matcher(text).matches();
  }

  private boolean read(DecimalMark mark, String text, long place) {
    String plain = mark.plain(text);
    if (plain == null) {
      firstOdd.put(mark, new Cell(text, place));
    } else if (!WHOLE.matchesAllOf(plain)) {
      withFractions.add(mark);
    }
    return plain != null;
  }

  private static boolean hasLeadingZero(String text) {
    int at = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
    return at + 1 < text.length() && text.charAt(at) == '0' && DIGIT.matches(text.charAt(at + 1));
  }

  private static boolean isTooLong(String text) {
    return text.length() > 18
        && WHOLE.matchesAllOf(text)
        && Longs.tryParse(text.replace("+", "")) == null;
  }

  /** Returns whether a number would lose a cell's leading zeros, or its last digits. */
  boolean hasCodes() {
    return hasCode;
  }

  /** Returns whether a cell is like +4712345678 or 12E3, and none has a minus or a fraction. */
  boolean hasLikelyCodes() {
    return hasLikelyCode && mayHaveCodes();
  }

  private boolean mayHaveCodes() {
    return !hasNegative && firstWithPoint == null && firstWithComma == null;
  }

  /** Returns the first cell that is no number with a mark. */
  Optional<Cell> firstOdd(DecimalMark mark) {
    return Optional.ofNullable(firstOdd.get(mark));
  }

  boolean isWhole(DecimalMark mark) {
    return !withFractions.contains(mark);
  }

  boolean isMostlyNumbers() {
    return 2 * numberLike > cells;
  }

  /** Settles what 1,234 and 1.234 mean from the other cells and the delimiter, or refuses to. */
  DecimalMark decimalMark(TextColumn column) {
    DecimalMark declared = column.notation().decimalMark();
    if (declared != null) {
      return declared;
    }
    boolean semicolons = column.has(TextColumn.Hint.SEMICOLONS);
    boolean readsPoint = !firstOdd.containsKey(DecimalMark.POINT);
    if (firstWithComma == null && !semicolons) {
      return DecimalMark.POINT;
    } else if (firstOdd.containsKey(DecimalMark.COMMA)) {
      return semicolons && firstWithComma != null && !readsPoint
          ? DecimalMark.COMMA
          : DecimalMark.POINT;
    } else if (!readsPoint) {
      return column.has(TextColumn.Hint.COMMAS) ? DecimalMark.POINT : DecimalMark.COMMA;
    } else if (semicolons && firstWithComma != null) {
      return DecimalMark.COMMA;
    }
    Cell ambiguous = firstWithComma != null ? firstWithComma : firstWithPoint;
    if (ambiguous != null) {
      throw column.fault(
          ambiguous.place(),
          "'%s' may be a fraction or thousands; set 'decimal' to point or comma"
              .formatted(ambiguous.text()));
    }
    return DecimalMark.POINT;
  }
}
