package io.asap.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.asap.cli.Main;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** One run of the command. */
public record Asap(int status, String out, String err) {
  public static Asap run(Object... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status = Main.run(Arrays.stream(args).map(Object::toString).toList(), out, err);
    return new Asap(
        status, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
  }

  public static Asap succeed(Object... args) {
    Asap asap = run(args);
    assertThat(asap.status).as(asap.out + asap.err).isZero();
    return asap;
  }

  /** Returns the JSON documents that were printed. */
  public List<JsonNode> json() throws IOException {
    return new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(out).readAll();
  }
}
