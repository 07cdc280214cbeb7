package io.asap.bench.promql;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableList;
import io.asap.bench.Suite;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One engine, as a process of its own on loopback, with a new data folder. */
public final class ServerProcess implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  /** The programs. Each keeps its defaults, but for what it needs to take these samples. */
  public enum Program {
    PROMETHEUS("Prometheus"),
    VICTORIA_METRICS("VictoriaMetrics"),
    ASAP("ASAP");

    public final String title;

    Program(String title) {
      this.title = title;
    }
  }

  private final Program program;
  private final Path folder;
  private final int port;
  private final ProcessBuilder builder;
  private final Duration firstStart;
  private Process process;
  private Connection connection;

  /**
   * Starts a server, and waits until it is ready.
   *
   * @param arguments the files and options of {@code asap serve}; Prometheus takes those for its
   *     storage
   * @param javaOptions those of ASAP's JVM, before any that {@code JAVA_OPTS} has
   */
  public ServerProcess(
      Program program, List<String> arguments, String javaOptions, Suite.Options options)
      throws IOException, InterruptedException {
    this.program = program;
    folder = Files.createTempDirectory(options.scratch(), "server");
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Files.writeString(folder.resolve("prometheus.yml"), "");
    builder =
        new ProcessBuilder(command(program, arguments, "127.0.0.1:" + port, options))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile());
    builder.environment().merge("JAVA_OPTS", javaOptions, (given, own) -> own + " " + given);
    Stopwatch watch = Stopwatch.createStarted();
    start(watch);
    firstStart = watch.elapsed();
  }

  private static List<String> command(
      Program program, List<String> arguments, String address, Suite.Options options) {
    return switch (program) {
      case PROMETHEUS ->
          ImmutableList.<String>builder()
              .add(
                  peer("prometheus", options),
                  "--config.file=prometheus.yml",
                  "--storage.tsdb.path=data",
                  "--web.enable-remote-write-receiver",
                  "--web.enable-lifecycle",
                  "--web.listen-address=" + address)
              .addAll(arguments.stream().filter(it -> it.startsWith("--storage.")).toList())
              .build();
      // It would otherwise empty its cache at each write, as these samples are not of the present.
      case VICTORIA_METRICS ->
          List.of(
              peer("victoria-metrics", options),
              "-storageDataPath=data",
              "-search.disableAutoCacheReset",
              "-httpListenAddr=" + address);
      case ASAP ->
          ImmutableList.<String>builder()
              .add(options.root().toAbsolutePath().resolve("bin/asap").toString(), "serve")
              .addAll(arguments)
              .add("--data-dir=data", "--listen=" + address)
              .build();
    };
  }

  private static String peer(String name, Suite.Options options) {
    return options.peers().map(dir -> dir.toAbsolutePath().resolve(name).toString()).orElse(name);
  }

  private void start(Stopwatch watch) throws IOException, InterruptedException {
    process = builder.start();
    connection = connect(watch);
  }

  private Connection connect(Stopwatch watch) throws IOException, InterruptedException {
    while (process.isAlive() && watch.elapsed().compareTo(PATIENCE) < 0) {
      try (Connection trial = new Connection(port)) {
        trial.get("/-/ready");
        return new Connection(port);
      } catch (IOException notYet) {
        Thread.sleep(20);
      }
    }
    process.destroyForcibly();
    throw new IOException(
        program.title + " did not start:\n" + Files.readString(folder.resolve("log")));
  }

  /** Returns how long it took to be ready with an empty folder. */
  public Duration firstStart() {
    return firstStart;
  }

  /** Sends SIGKILL, and returns the size of the data folder that is left. */
  public long kill() throws IOException {
    connection.close();
    process.destroyForcibly().onExit().join();
    try (Stream<Path> files = Files.walk(folder.resolve("data"))) {
      return files.map(Path::toFile).filter(File::isFile).mapToLong(File::length).sum();
    }
  }

  /** Starts it again after it was killed, and returns how long it took to be ready. */
  public Duration restart() throws IOException, InterruptedException {
    checkState(!process.isAlive(), "the server is running");
    Stopwatch watch = Stopwatch.createStarted();
    start(watch);
    return watch.elapsed();
  }

  /** Gives Prometheus another configuration. */
  public void reconfigure(String configuration) throws IOException {
    Files.writeString(folder.resolve("prometheus.yml"), configuration);
    checkState(connection.post("/-/reload", "").succeeded(), "the configuration is refused");
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  /** Returns the value of one of the server's own series, written as its metrics page has it. */
  public double metric(String series) throws IOException {
    return new String(connection.get("/metrics"), StandardCharsets.UTF_8)
        .lines()
        .filter(line -> line.startsWith(series + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
        .sum();
  }

  public Connection connection() {
    return connection;
  }

  /** Makes what was written visible, which VictoriaMetrics otherwise does some seconds later. */
  public void flush() throws IOException {
    if (program == Program.VICTORIA_METRICS) {
      connection.get("/internal/force_flush");
    }
  }

  /** Waits until the process has all but stopped working, and returns its CPU time so far. */
  public Duration settle() throws IOException, InterruptedException {
    Duration before;
    Duration after = cpu();
    do {
      Thread.sleep(500);
      before = after;
      after = cpu();
    } while (after.minus(before).toMillis() > 30);
    // A server may have closed a connection that was idle for so long.
    connection.reopen();
    return after;
  }

  public Duration cpu() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  long residentBytes() throws IOException {
    return memory("VmRSS");
  }

  /** Returns the resident memory that is no mapped file, and so cannot be given back. */
  public long anonymousBytes() throws IOException {
    return memory("RssAnon");
  }

  private long memory(String key) throws IOException {
    Matcher kibibytes =
        Pattern.compile(key + ":\\s*(\\d+)")
            .matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
    checkState(kibibytes.find(), "the system does not tell resident memory");
    return 1024 * Long.parseLong(kibibytes.group(1));
  }

  @Override
  public void close() throws IOException {
    try {
      connection.close();
    } finally {
      process.destroy();
      process.onExit().join();
    }
  }
}
