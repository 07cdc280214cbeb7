package io.asap.bench.promql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RepliesTest {
  private static final String REPLY =
      """
      {"data": {"resultType": "matrix", "result": [
        {"metric": {"__name__": "x", "job": "a"}, "values": [[30, "1.5"], [60, "NaN"], [90, "+Inf"]]}]}}
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1.5          | 1.5000000000001 | true
          [30,         | [30.000,        | true
          1.5          | 1.500001        | false
          NaN          | 0               | false
          +Inf         | -Inf            | false
          +Inf         | 1e300           | false
          [30,         | [31,            | false
          [30, "1.5"], | ''              | false
          "a"          | "b"             | false
          "x"          | "y"             | false
          """)
  void repliesMayDifferOnlyByRounding(String part, String other, boolean agree) throws IOException {
    byte[] changed = REPLY.replace(part, other).getBytes(UTF_8);
    assertThat(Replies.agree(changed, REPLY.getBytes(UTF_8))).isEqualTo(agree);
  }
}
