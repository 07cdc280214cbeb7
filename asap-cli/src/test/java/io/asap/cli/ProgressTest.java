package io.asap.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private static final Duration LATE = Duration.ofSeconds(12);

  private final ByteArrayOutputStream terminal = new ByteArrayOutputStream();
  private final Progress progress = new Progress(terminal);
  private final OutputStream results = progress.beside(terminal);

  @Test
  void aShortCommandShowsNothing() {
    progress.begin("planning");
    progress.draw(Duration.ofSeconds(1));
    progress.close();

    assertThat(terminal.size()).isZero();
  }

  @Test
  void oneLineIsRewrittenAndThenErased() {
    progress.begin("planning 1000 queries");
    progress.draw(LATE);
    assertThat(screen()).containsExactly("asap: planning 1000 queries (12 s)");

    progress.begin("replaying");
    progress.reach(0.439);
    progress.draw(LATE);
    assertThat(screen()).containsExactly("asap: replaying, 43% (12 s)");

    progress.close();
    progress.draw(LATE);
    assertThat(screen()).containsExactly("");
  }

  @Test
  void resultsAreNeitherMixedWithItNorOverwritten() throws IOException {
    progress.begin("replaying");
    progress.draw(LATE);
    results.write("one\nt".getBytes(UTF_8));
    progress.draw(LATE);
    results.write("wo\n".getBytes(UTF_8));
    progress.draw(LATE);

    assertThat(screen()).containsExactly("one", "two", "asap: replaying (12 s)");
  }

  /** Returns the lines as a terminal shows them, where a carriage return starts to overwrite. */
  private List<String> screen() {
    return Arrays.stream(terminal.toString(UTF_8).split("\n", -1))
        .map(
            line ->
                Arrays.stream(line.split("\r", -1))
                    .reduce(
                        "", (old, now) -> now + old.substring(Math.min(old.length(), now.length())))
                    .stripTrailing())
        .toList();
  }
}
