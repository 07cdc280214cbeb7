package io.asap.tests.serve;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import io.asap.cli.Main;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** {@code asap serve}, running in a thread of this process. */
final class Served extends Api implements AutoCloseable {
  private static final Pattern ADDRESS = Pattern.compile("on http://127.0.0.1:(\\d+)\\n");

  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final Thread thread;

  Served(Path folder, String workload, Object... options) throws Exception {
    this(0, folder, workload, options);
  }

  Served(int port, Path folder, String workload, Object... options) throws Exception {
    this(List.of(options), port, folder, workload);
  }

  private Served(List<Object> options, int port, Path folder, String workload) throws Exception {
    super(port);
    Path file = Files.writeString(folder.resolve("workload.yaml"), workload);
    List<String> args =
        Streams.concat(
                Stream.of("serve", file, "--listen", "127.0.0.1:" + port),
                options.stream(),
                options.contains("--data-dir") ? Stream.empty() : Stream.of("--in-memory"))
            .map(Object::toString)
            .toList();
    thread = new Thread(() -> Main.run(args, OutputStream.nullOutputStream(), err));
    thread.start();
    await("the server", () -> !thread.isAlive() || ADDRESS.matcher(messages()).find());
    Matcher address = ADDRESS.matcher(messages());
    assertThat(address.find()).as(messages()).isTrue();
    this.port = Integer.parseInt(address.group(1));
  }

  String messages() {
    return err.toString(StandardCharsets.UTF_8);
  }

  @Override
  public void close() throws InterruptedException {
    thread.interrupt();
    thread.join();
    assertThat(messages()).doesNotContain("internal error");
  }
}
