package io.asap.server.api;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.asap.series.Labels;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.http.HttpStatus;

/**
 * A response.
 *
 * @param headers those besides its content type
 */
@SuppressWarnings("ArrayRecordComponent") // Replies are sent, never compared.
public record Reply(int status, String contentType, byte[] body, Map<String, String> headers) {
  public static final String JSON = "application/json";

  /** The header that says how a query was answered. */
  public static final String PATH = "X-Asap-Path";

  /** The header that says why it was not answered from the plan. */
  public static final String REASON = "X-Asap-Reason";

  private static final CharMatcher PRINTABLE = CharMatcher.inRange(' ', '~');
  private static final JsonFactory FACTORY = new JsonFactory();

  /** Writes part of a JSON document. */
  public interface Content {
    void write(JsonGenerator json) throws IOException;
  }

  public static Reply text(int status, String text) {
    return new Reply(
        status, "text/plain; charset=utf-8", text.getBytes(StandardCharsets.UTF_8), Map.of());
  }

  public static Reply success(Content data) {
    return success(data, List.of(), List.of());
  }

  public static Reply success(Content data, Collection<String> warnings, Collection<String> infos) {
    return document(
        HttpStatus.OK_200,
        json -> {
          json.writeStringField("status", "success");
          json.writeFieldName("data");
          data.write(json);
          writeNotes(json, "warnings", warnings);
          writeNotes(json, "infos", infos);
        });
  }

  public static Reply error(ApiException refusal) {
    return document(
        refusal.status,
        json -> {
          json.writeStringField("status", "error");
          json.writeStringField("errorType", refusal.type);
          json.writeStringField("error", refusal.getMessage());
        });
  }

  /** Returns it with one more header. What a header cannot carry of the value is left out. */
  public Reply with(String header, String value) {
    Map<String, String> all = new HashMap<>(headers);
    all.put(header, Ascii.truncate(PRINTABLE.negate().replaceFrom(value, '?'), 300, "..."));
    return new Reply(status, contentType, body, all);
  }

  /** Returns a JSON reply with one more warning. */
  public Reply withWarning(String warning) {
    try {
      ObjectMapper mapper = new ObjectMapper();
      ObjectNode document = mapper.readValue(body, ObjectNode.class);
      document.withArray("warnings").add(warning);
      return new Reply(status, contentType, mapper.writeValueAsBytes(document), headers);
    } catch (IOException e) {
      throw ApiException.unavailable(
          "the upstream's reply is not JSON; check the URL of --upstream");
    }
  }

  public static void writeLabels(JsonGenerator json, Labels labels) throws IOException {
    json.writeStartObject();
    for (int i = 0; i < labels.size(); i++) {
      json.writeStringField(labels.name(i), labels.value(i));
    }
    json.writeEndObject();
  }

  static void writeStrings(JsonGenerator json, Collection<String> strings) throws IOException {
    json.writeArray(strings.toArray(String[]::new), 0, strings.size());
  }

  private static void writeNotes(JsonGenerator json, String name, Collection<String> notes)
      throws IOException {
    if (!notes.isEmpty()) {
      json.writeFieldName(name);
      writeStrings(json, notes);
    }
  }

  private static Reply document(int status, Content fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = FACTORY.createGenerator(bytes)) {
      json.writeStartObject();
      fields.write(json);
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Reply(status, JSON, bytes.toByteArray(), Map.of());
  }
}
