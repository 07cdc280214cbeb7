package io.asap.promql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import com.google.common.primitives.Longs;
import io.asap.workload.InputException;
import java.io.ByteArrayOutputStream;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.Token;

/** The values of number, duration and string tokens. */
final class Literals {
  /** A backslash and what it takes, well-formed or not. */
  private static final Pattern ESCAPE =
      Pattern.compile(
          "(?s)\\\\(?:([0-3][0-7]{2})|x(\\p{XDigit}{2})|(u\\p{XDigit}{4}|U\\p{XDigit}{8})|(.))");

  private static final String ESCAPE_LETTERS = "abfnrtv\\";
  private static final String ESCAPED = "\007\b\f\n\r\t\013\\";

  private Literals() {}

  /** Returns a number, or a duration in seconds. */
  static double number(Token token) {
    if (token.getType() == PromqlLexer.DURATION) {
      try {
        return PromqlDurations.parseMillis(token.getText()) / 1000.0;
      } catch (InputException e) {
        throw e.at(Position.of(token).toString());
      }
    }
    String text = token.getText().toLowerCase(Locale.ROOT).replace("_", "");
    if (token.getType() == PromqlLexer.NON_FINITE) {
      return text.equals("nan") ? Double.NaN : Double.POSITIVE_INFINITY;
    }
    // As in Prometheus, a whole number with a leading zero is octal.
    Long octal = text.startsWith("0") ? Longs.tryParse(text, 8) : null;
    double value =
        octal != null ? octal : Double.parseDouble(text.startsWith("0x") ? text + "p0" : text);
    if (Double.isInfinite(value)) {
      throw Position.of(token).error(Position.quote(token.getText()) + " is too large a number");
    }
    return value;
  }

  /** Returns a string. Octal and {@code \x} escapes give bytes, which must add up to UTF-8. */
  static String string(Token token) {
    char quote = token.getText().charAt(0);
    String text = token.getText().substring(1, token.getText().length() - 1);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Matcher escape = ESCAPE.matcher(text);
    int position = 0;
    while (quote != '`' && escape.find()) {
      bytes.writeBytes(text.substring(position, escape.start()).getBytes(UTF_8));
      if (!unescape(escape, quote, bytes)) {
        throw new Position(
                token.getLine(),
                Position.of(token).column() + 1 + text.codePointCount(0, escape.start()))
            .error(
                "unknown escape "
                    + Position.quote(escape.group())
                    + "; double the backslash, or put the string in backticks");
      }
      position = escape.end();
    }
    bytes.writeBytes(text.substring(position).getBytes(UTF_8));
    if (!Utf8.isWellFormed(bytes.toByteArray()) || !UTF_8.newEncoder().canEncode(text)) {
      throw Position.of(token).error("the string is not valid UTF-8");
    }
    return bytes.toString(UTF_8);
  }

  private static boolean unescape(Matcher escape, char quote, ByteArrayOutputStream bytes) {
    if (escape.group(1) != null) {
      bytes.write(Integer.parseInt(escape.group(1), 8));
    } else if (escape.group(2) != null) {
      bytes.write(Integer.parseInt(escape.group(2), 16));
    } else if (escape.group(3) != null) {
      int codePoint = Integer.parseUnsignedInt(escape.group(3).substring(1), 16);
      if (!Character.isValidCodePoint(codePoint)
          || Character.getType(codePoint) == Character.SURROGATE) {
        return false;
      }
      bytes.writeBytes(Character.toString(codePoint).getBytes(UTF_8));
    } else {
      int index = (ESCAPE_LETTERS + quote).indexOf(escape.group(4));
      if (index < 0) {
        return false;
      }
      bytes.write((ESCAPED + quote).charAt(index));
    }
    return true;
  }
}
