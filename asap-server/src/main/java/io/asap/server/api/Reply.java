package io.asap.server.api;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.asap.series.Labels;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/**
 * A response.
 *
 * @param path how a query was answered, if it is the answer to one
 */
@SuppressWarnings("ArrayRecordComponent") // Replies are sent, never compared.
public record Reply(int status, String contentType, byte[] body, @Nullable String path) {
  public static final String JSON = "application/json";
  private static final JsonFactory FACTORY = new JsonFactory();

  /** Writes part of a JSON document. */
  public interface Content {
    void write(JsonGenerator json) throws IOException;
  }

  public static Reply text(int status, String text) {
    return new Reply(
        status, "text/plain; charset=utf-8", text.getBytes(StandardCharsets.UTF_8), null);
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

  public Reply withPath(String path) {
    return new Reply(status, contentType, body, path);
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
    return new Reply(status, JSON, bytes.toByteArray(), null);
  }
}
