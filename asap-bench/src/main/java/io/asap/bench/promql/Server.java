package io.asap.bench.promql;

import static com.google.common.base.Preconditions.checkState;

import io.asap.bench.Suite;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One engine, as a process of its own on loopback, with a new data folder. */
final class Server implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  enum Kind {
    PROMETHEUS("Prometheus"),
    VICTORIA_METRICS("VictoriaMetrics"),
    ASAP_LATENCY("ASAP, latency"),
    ASAP_COST("ASAP, cost");

    final String title;

    Kind(String title) {
      this.title = title;
    }
  }

  private final Kind kind;
  private final Process process;
  private final Connection connection;

  Server(Kind kind, Scenario scenario, Suite.Options options)
      throws IOException, InterruptedException {
    this.kind = kind;
    Path folder = Files.createTempDirectory(options.scratch(), scenario.name());
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Files.writeString(folder.resolve("workload.yaml"), scenario.workload());
    Files.writeString(folder.resolve("prometheus.yml"), "");
    Path log = folder.resolve("log");
    ProcessBuilder builder =
        new ProcessBuilder(command(kind, "127.0.0.1:" + port, options))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().merge("JAVA_OPTS", "-Xmx512m", (given, heap) -> heap + " " + given);
    process = builder.start();
    connection = connect(port, log);
  }

  private static List<String> command(Kind kind, String address, Suite.Options options) {
    return switch (kind) {
      case PROMETHEUS ->
          List.of(
              program("prometheus", options),
              "--config.file=prometheus.yml",
              "--storage.tsdb.path=data",
              "--web.enable-remote-write-receiver",
              "--web.listen-address=" + address);
      // It would otherwise empty its cache at each write, as these samples are not of the present.
      case VICTORIA_METRICS ->
          List.of(
              program("victoria-metrics", options),
              "-storageDataPath=data",
              "-search.disableAutoCacheReset",
              "-httpListenAddr=" + address);
      case ASAP_LATENCY, ASAP_COST ->
          List.of(
              options.root().resolve("bin/asap").toString(),
              "serve",
              "workload.yaml",
              "--objective=" + (kind == Kind.ASAP_COST ? "cost" : "latency"),
              "--data-dir=data",
              "--listen=" + address);
    };
  }

  private static String program(String name, Suite.Options options) {
    return options.peers().map(dir -> dir.toAbsolutePath().resolve(name).toString()).orElse(name);
  }

  private Connection connect(int port, Path log) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (process.isAlive() && System.nanoTime() < deadline) {
      try (Connection trial = new Connection(port)) {
        trial.get("/-/ready");
        return new Connection(port);
      } catch (IOException notYet) {
        Thread.sleep(100);
      }
    }
    process.destroyForcibly();
    throw new IOException(kind.title + " did not start:\n" + Files.readString(log));
  }

  Connection connection() {
    return connection;
  }

  /** Makes what was written visible, which VictoriaMetrics otherwise does a second later. */
  void flush() throws IOException {
    if (kind == Kind.VICTORIA_METRICS) {
      connection.get("/internal/force_flush");
    }
  }

  /** Waits until the process has all but stopped working, and returns its CPU time so far. */
  Duration settle() throws InterruptedException {
    Duration before;
    Duration after = cpu();
    do {
      Thread.sleep(500);
      before = after;
      after = cpu();
    } while (after.minus(before).toMillis() > 30);
    return after;
  }

  Duration cpu() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  long residentBytes() throws IOException {
    Matcher resident =
        Pattern.compile("VmRSS:\\s*(\\d+)")
            .matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
    checkState(resident.find(), "the system does not tell resident memory");
    return 1024 * Long.parseLong(resident.group(1));
  }

  @Override
  public void close() throws IOException {
    try (connection) {
      process.destroy();
      process.onExit().join();
    }
  }
}
