package io.asap.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.junit.jupiter.api.Assumptions;

/** Programs that a test needs, and that a machine may lack. */
public final class Programs {
  /** The Java that runs the tests. */
  public static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  private Programs() {}

  /** Runs a command in a folder, expects it to succeed, and returns all that it printed. */
  public static String output(Path folder, Object... command)
      throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(Arrays.stream(command).map(Object::toString).toList())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  /** Finds a program on the {@code PATH}, or skips the test. */
  public static Path require(String name) {
    return find(name).orElseGet(() -> Assumptions.abort(name + " is not on the PATH"));
  }

  public static Optional<Path> find(String name) {
    return Splitter.on(File.pathSeparator)
        .splitToStream(System.getenv("PATH"))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst();
  }
}
