package io.asap.importer;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.asap.workload.InputException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes a variable's values in one of Grafana's formats, as in {@code ${name:join:|}}. */
final class VariableFormats {
  /** A character that has a meaning in a regular expression. */
  static final Pattern SPECIAL = Pattern.compile("[\\\\^$*+?.()|\\[\\]{}]");

  private static final Pattern WHOLE_NUMBER = Pattern.compile("\\s*+([-+]?\\d{1,15})(?!\\d)");

  /** A text in brackets, or a run of a letter that has a meaning in Grafana's dates. */
  private static final Pattern DATE_PIECE =
      Pattern.compile("\\[([^\\]]*+)\\]|([ADEGHLMNQSWXYZadeghklmswxyz])\\2*+o?");

  /** Grafana's pieces of a date, with Java's pattern for each. */
  private static final Map<String, String> DATE_PATTERNS =
      Splitter.on(' ')
          .withKeyValueSeparator('=')
          .split(
              "YYYY=uuuu YY=uu MMMM=MMMM MMM=MMM MM=MM M=M DD=dd D=d dddd=EEEE ddd=EEE Q=Q HH=HH"
                  + " H=H hh=hh h=h A=a mm=mm m=m ss=ss s=s SSS=SSS ZZ=xx Z=xxx");

  private VariableFormats() {}

  /**
   * Applies a format.
   *
   * @param format its name, and then its arguments
   * @param source the reference that asks for it
   */
  static String apply(List<String> format, List<String> texts, String source) {
    List<String> arguments = format.subList(1, format.size());
    return switch (format.get(0)) {
      case "regex" -> alternatives(texts, true);
      case "pipe" -> String.join("|", texts);
      case "csv", "raw" -> String.join(",", texts);
      case "join" -> String.join(Iterables.get(arguments, 0, ","), texts);
      case "glob" -> texts.size() == 1 ? texts.get(0) : "{" + String.join(",", texts) + "}";
      case "singlequote" -> quoted(texts, "'");
      case "doublequote" -> quoted(texts, "\"");
      case "sqlstring" -> sqlStrings(texts);
      case "date" -> date(texts, String.join(":", arguments), source);
      default ->
          throw new InputException(
              "the format of %s is not supported; use regex, pipe, csv, raw, text, join, date, glob, sqlstring, singlequote or doublequote"
                  .formatted(source));
    };
  }

  /** Returns a regular expression for any of some texts, which are patterns unless quoted. */
  static String alternatives(List<String> texts, boolean quotes) {
    String joined = texts.stream().map(text -> quotes ? quote(text) : text).collect(joining("|"));
    return texts.size() == 1 ? joined : "(" + joined + ")";
  }

  /** Returns the regular expression that matches just a text. */
  static String quote(String text) {
    return SPECIAL.matcher(text).replaceAll("\\\\$0");
  }

  static String sqlStrings(List<String> texts) {
    return texts.stream().map(text -> "'" + text.replace("'", "''") + "'").collect(joining(","));
  }

  private static String quoted(List<String> texts, String mark) {
    return texts.stream()
        .map(text -> mark + text.replace(mark, "\\" + mark) + mark)
        .collect(joining(","));
  }

  /** Writes milliseconds since 1970, in UTC. */
  private static String date(List<String> texts, String layout, String source) {
    Matcher number = WHOLE_NUMBER.matcher(texts.get(0));
    if (texts.size() > 1 || !number.lookingAt()) {
      return "NaN";
    }
    long millis = Long.parseLong(number.group(1));
    return switch (layout) {
      case "ms" -> texts.get(0);
      case "seconds" -> String.valueOf(Math.round(millis / 1000.0));
      case "", "iso" -> date(millis, "YYYY-MM-DDTHH:mm:ss.SSS[Z]", source);
      default -> date(millis, layout, source);
    };
  }

  private static String date(long millis, String layout, String source) {
    return DATE_PIECE
        .matcher(layout)
        .replaceAll(
            piece ->
                piece.group(1) != null
                    ? Matcher.quoteReplacement(piece.group(1))
                    : datePiece(millis, piece.group(), source));
  }

  private static String datePiece(long millis, String piece, String source) {
    if (piece.equalsIgnoreCase("x")) {
      return String.valueOf(piece.equals("x") ? millis : Math.floorDiv(millis, 1000));
    }
    String pattern = DATE_PATTERNS.get(piece);
    if (pattern == null) {
      throw new InputException(
          "'%s' in %s is not supported; use one of %s"
              .formatted(piece, source, String.join(", ", DATE_PATTERNS.keySet())));
    }
    return DateTimeFormatter.ofPattern(pattern, Locale.US)
        .format(Instant.ofEpochMilli(millis).atZone(ZoneOffset.UTC));
  }
}
