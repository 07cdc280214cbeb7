package io.asap.importer;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Splits a log into JSON values: one a line, or else indented or in an array, as jq saves them. */
final class LogEntries {
  private static final Pattern REFORMATTED = Pattern.compile("\\s*+(?:\\[\\s*+\\{|\\{\\h*+\\n)");
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ObjectReader LINE =
      JSON.reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /**
   * A value and the line it starts on.
   *
   * @param json the missing node where the text is not JSON
   * @param endsEarly whether the text after it cannot be read
   */
  record Entry(long line, JsonNode json, boolean endsEarly) {}

  private LogEntries() {}

  static Stream<Entry> of(String text) {
    if (REFORMATTED.matcher(text).lookingAt()) {
      return Streams.stream(new Values(text));
    }
    return Streams.mapWithIndex(
            text.lines(),
            (line, index) ->
                requireNonNull(line).isBlank()
                    ? Stream.<Entry>empty()
                    : Stream.of(new Entry(index + 1, parse(line), false)))
        .flatMap(entry -> entry);
  }

  private static JsonNode parse(String line) {
    try {
      return LINE.readTree(line);
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }

  /** The values of a text, with arrays opened. Unlike lines, they cannot go on after a fault. */
  private static final class Values extends AbstractIterator<Entry> {
    private final JsonParser parser;
    private boolean broken;

    Values(String text) {
      try {
        parser = JSON.createParser(text);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    protected @Nullable Entry computeNext() {
      try {
        while (!broken && parser.nextToken() != null) {
          if (!parser.hasToken(JsonToken.START_ARRAY) && !parser.hasToken(JsonToken.END_ARRAY)) {
            return new Entry(
                parser.currentTokenLocation().getLineNr(), JSON.readTree(parser), false);
          }
        }
        return endOfData();
      } catch (IOException e) {
        broken = true;
        return new Entry(parser.currentLocation().getLineNr(), MissingNode.getInstance(), true);
      }
    }
  }
}
