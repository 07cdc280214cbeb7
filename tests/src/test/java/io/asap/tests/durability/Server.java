package io.asap.tests.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asap.cli.Main;
import io.asap.tests.serve.Api;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code asap serve} in a process of its own, on a free loopback port. */
final class Server implements AutoCloseable {
  private static final Pattern ADDRESS = Pattern.compile("on http://127.0.0.1:(\\d+)\\n");
  private static final Path PRLIMIT = Path.of("/usr/bin/prlimit");

  final Process process;
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();
  private final Thread listener;

  /** Starts it on the {@code workload.yaml}, {@code data} and {@code tmp} of a folder. */
  Server(Path folder) throws IOException {
    this(folder, List.of(), List.of("--data-dir=data"));
  }

  Server(Path folder, List<String> javaOptions, List<String> options) throws IOException {
    this(folder, System.getProperty("java.class.path"), javaOptions, options);
  }

  Server(Path folder, String classPath, List<String> javaOptions, List<String> options)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(javaOptions);
    Collections.addAll(
        command,
        "-Xmx256m",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")),
        "-cp",
        classPath,
        Main.class.getName(),
        "serve",
        folder.resolve("workload.yaml").toString(),
        "--listen=127.0.0.1:0");
    command.addAll(options);
    process =
        new ProcessBuilder(command).redirectErrorStream(true).directory(folder.toFile()).start();
    listener = new Thread(this::listen);
    listener.start();
  }

  /** A file would be cut short by {@link #limitFiles}. */
  private void listen() {
    try {
      process.getInputStream().transferTo(output);
    } catch (IOException e) {
      // The process was killed.
    }
  }

  /** Lets no file of the server grow beyond a size, so that writes fail as on a full disk. */
  void limitFiles(String bytes) throws Exception {
    assumeTrue(Files.isExecutable(PRLIMIT), "prlimit is needed to make a write fail");
    Process limit =
        new ProcessBuilder(PRLIMIT.toString(), "--pid=" + process.pid(), "--fsize=" + bytes + ":")
            .start();
    assertThat(limit.waitFor()).isZero();
  }

  String messages() throws InterruptedException {
    if (!process.isAlive()) {
      listener.join();
    }
    return output.toString(StandardCharsets.UTF_8);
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
