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
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** {@code asap serve}, running in a thread of this process. An empty workload is no file. */
final class Served extends Api implements AutoCloseable {
  private static final Pattern ADDRESS = Pattern.compile("on http://127.0.0.1:(\\d+)\\n");

  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final Thread thread;
  private final Path file;

  Served(Path folder, String workload, Object... options) throws Exception {
    this(0, folder, workload, options);
  }

  Served(int port, Path folder, String workload, Object... options) throws Exception {
    this(List.of(options), port, folder, workload);
  }

  private Served(List<Object> options, int port, Path folder, String workload) throws Exception {
    super(port);
    Path file = Files.writeString(folder.resolve("workload.yaml"), workload);
    this.file = file;
    List<String> args =
        Streams.concat(
                Stream.of("serve", "--listen", "127.0.0.1:" + port),
                workload.isEmpty() ? Stream.empty() : Stream.of(file),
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

  /** Changes its workload file, and has that read again. */
  Result reload(String workload) throws Exception {
    Files.writeString(file, workload);
    return post("/-/reload");
  }

  /** Returns the plan as its page gets it. */
  String pageData() throws Exception {
    awaitLogged("the page's plan", () -> get("/page/plan").status() == 200);
    return get("/page/plan").body();
  }

  /** Waits for something, and shows the server's log if that does not come. */
  void awaitLogged(String what, Callable<Boolean> condition) throws Exception {
    try {
      await(what, condition);
    } catch (AssertionError e) {
      throw new AssertionError(e.getMessage() + "\n" + messages(), e);
    }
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
