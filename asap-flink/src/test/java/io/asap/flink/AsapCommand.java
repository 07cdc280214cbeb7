package io.asap.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.asap.cli.Main;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The command, and the comparison of its answers. */
final class AsapCommand {
  static final Path ROOT = Path.of(System.getProperty("asap.root"));

  private AsapCommand() {}

  /** Returns what the command prints if it succeeds, or else what it says of its failure. */
  static String run(boolean succeeds, Object... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status = Main.run(Arrays.stream(args).map(Object::toString).toList(), out, err);
    assertThat(status == 0).as(err.toString(UTF_8)).isEqualTo(succeeds);
    return (succeeds ? out : err).toString(UTF_8);
  }

  static String plan(Path workload) {
    return run(true, "plan", workload, "--format", "json");
  }

  /** Returns the lines of JSON answers by query and time. */
  static Map<String, JsonNode> answers(String lines) throws IOException {
    return Maps.uniqueIndex(
        new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(lines).readAll(),
        answer -> answer.get("query").asText() + " at " + answer.get("time").asText());
  }

  /** Asserts that two answers are equal but for rounding and the order of their rows. */
  static void assertSame(JsonNode actual, JsonNode expected) {
    assertThat(actual.path("warnings")).isEqualTo(expected.path("warnings"));
    assertThat(actual.path("error")).isEqualTo(expected.path("error"));
    List<JsonNode> ours = rows(actual);
    List<JsonNode> theirs = rows(expected);
    assertThat(ours).as("%s", actual).hasSameSizeAs(theirs);
    for (int i = 0; i < ours.size(); i++) {
      assertThat(ours.get(i).equals(AsapCommand::compare, theirs.get(i)))
          .as("%s is %s", actual, expected)
          .isTrue();
    }
  }

  static List<JsonNode> rows(JsonNode answer) {
    return Streams.stream(answer.get("rows"))
        .sorted(Comparator.comparing(JsonNode::toString))
        .toList();
  }

  private static int compare(JsonNode a, JsonNode b) {
    return a.equals(b)
            || (a.isDouble()
                && b.isDouble()
                && Math.abs(a.asDouble() - b.asDouble()) <= 1e-9 * Math.abs(b.asDouble()))
        ? 0
        : 1;
  }
}
