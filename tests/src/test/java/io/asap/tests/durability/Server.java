package io.asap.tests.durability;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.cli.Main;
import io.asap.tests.serve.Api;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code asap serve} in a process of its own, on a free loopback port. */
final class Server implements AutoCloseable {
  private static final Pattern ADDRESS = Pattern.compile("on http://127.0.0.1:(\\d+)\\n");

  final Process process;
  private final Path output;

  /** Starts it on the {@code workload.yaml}, {@code data} and {@code tmp} of a folder. */
  Server(Path folder) throws IOException {
    output = Files.createTempFile(folder, "output", ".txt");
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "serve",
                folder.resolve("workload.yaml").toString(),
                "--no-warm-up",
                "--listen=127.0.0.1:0",
                "--data-dir=" + folder.resolve("data"))
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
  }

  String messages() throws IOException {
    return Files.readString(output);
  }

  /** Waits until it serves. */
  Api connect() throws Exception {
    Api.await("the server", () -> !process.isAlive() || ADDRESS.matcher(messages()).find());
    Matcher address = ADDRESS.matcher(messages());
    assertThat(address.find()).as(messages()).isTrue();
    return new Api(Integer.parseInt(address.group(1)));
  }

  /** Sends SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
